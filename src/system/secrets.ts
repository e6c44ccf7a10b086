const SHAPES = new RegExp(
  [
    /-----BEGIN [A-Z ]*PRIVATE KEY-----(?:[\s\S]{0,16000}?-----END [A-Z ]*PRIVATE KEY-----|[\w+/=\s\\:,]*)/,
    /\bsk-(?=[\w-]*\d|ant-|proj-)[\w-]{20,}/, // Anthropic, OpenAI
    /\b[sr]k_(?:live|test)_\w{16,}/, // Stripe
    /\b(?:gh[pousr]_|github_pat_|glpat-|npm_(?=[A-Za-z0-9]{36})|hf_(?=[A-Za-z0-9]{30}))[\w-]{20,}/,
    /\b(?:AKIA|ASIA)[A-Z0-9]{16}\b/,
    /\bAIza[\w-]{35}/,
    /\bxox[abeprs]-[\w-]{10,}/,
    /\beyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,}/, // JSON Web Token
    /(?<=hooks\.slack\.com\/services\/|discord(?:app)?\.com\/api\/webhooks\/)[\w/-]{16,}/,
    /(?<=Bearer )[\w.~+/-]{20,}=*/,
    /(?<=:\/\/[^\s:/@"]{1,64}:)[^\s/@"\\]{3,128}(?=@)/, // the password in a URL
  ]
    .map((shape) => shape.source)
    .join('|'),
  'g',
);

/** Masks secrets of well-known shapes. Everything that is written down or sent passes through here. */
export function maskSecrets(text: string): string {
  return text.replace(SHAPES, '[masked]');
}
