/** Shapes that nothing but a credential has. */
const CREDENTIALS = [
  /-----BEGIN [A-Z ]*PRIVATE KEY-----(?:[\s\S]{0,16000}?-----END [A-Z ]*PRIVATE KEY-----|[\w+/=\s\\:,]*)/,
  /\bsk-(?=[\w-]*\d|ant-|proj-)[\w-]{20,}/, // Anthropic, OpenAI
  /\b[sr]k_(?:live|test)_\w{16,}/, // Stripe
  /\b(?:gh[pousr]_|github_pat_|glpat-|npm_(?=[A-Za-z0-9]{36})|hf_(?=[A-Za-z0-9]{30}))[\w-]{20,}/,
  /\b(?:AKIA|ASIA)[A-Z0-9]{16}\b/,
  /\bAIza[\w-]{35}/,
  /\bxox[abeprs]-[\w-]{10,}/,
];
/** Examples in tests and manuals have these too. */
const LIKELY = [
  /\beyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,}/, // JSON Web Token
  /(?<=hooks\.slack\.com\/services\/|discord(?:app)?\.com\/api\/webhooks\/)[\w/-]{16,}/,
  /(?<=Bearer )[\w.~+/-]{20,}=*/,
  /(?<=:\/\/[^\s:/@"]{1,64}:)[^\s/@"\\]{3,128}(?=@)/, // the password in a URL
];
const anyOf = (shapes: RegExp[]): RegExp => new RegExp(shapes.map((shape) => shape.source).join('|'), 'g');
const SHAPES = anyOf([...CREDENTIALS, ...LIKELY]);

/** The keys and tokens in a text, without placeholders and names that only start like one. */
export function credentialsIn(text: string): string[] {
  const isReal = (found: string): boolean =>
    found.startsWith('-')
      ? /[\w+/]{40}/.test(found)
      : /[A-Z]/.test(found) && !/example|x{6}|your|dummy|fake|placeholder/i.test(found);
  return (text.match(anyOf(CREDENTIALS)) ?? []).filter(isReal);
}

/** Code that only names the two ends of a key, as a parser does, has these between them. A key has none. */
const CODE = /[(){};]|\w = /;

function masked(found: string, mask: (secret: string) => string): string {
  if (/^-----BEGIN [A-Z ]*-----$/.test(found)) return found;
  if (!found.startsWith('-----') || !CODE.test(found)) return mask(found);
  // What lies between is looked at again, since it may hold secrets of its own.
  const between = found.replace(/[A-Za-z\d+/]{40,}={0,2}/g, mask);
  return between.slice(0, 5) + between.slice(5).replace(SHAPES, (inner) => masked(inner, mask));
}

/** Masks secrets of well-known shapes. Everything that is written down or sent passes through here. */
export function maskSecrets(text: string): string {
  return text.replace(SHAPES, (found) => masked(found, () => '[masked]'));
}

/** Masks lines that belong together, and leaves each in its place. */
export function maskEachLine(lines: string[]): string[] {
  const mask = (secret: string): string => secret.replace(/[^\n]+/g, '[masked]');
  return lines
    .join('\n')
    .replace(SHAPES, (found) => masked(found, mask))
    .split('\n');
}
