import { type KnownSecret, knownSecrets } from './known-secrets.ts';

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
  /(?<=:\/\/[^\s:/@"]{0,64}:)[^\s/@"\\]{3,128}(?=@)/, // the password in a URL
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

const MASK = '[masked]';
/** A shorter piece of a secret tells little, and ordinary text may have it. */
const SHORTEST_PIECE = 6;

/** Tells from a piece of a value, and the three characters beyond it, whether that is where the value was cut. */
type IsCut = (piece: string, beyond: string) => boolean;

/** As `clip` and the test runners shorten a text. */
const isAtEllipsis: IsCut = (_, beyond) => beyond.startsWith('…') || beyond === '...';
/** A stream is cut anywhere, so there any piece counts that is not a plain word. */
const isAnywhere: IsCut = (piece, beyond) => isAtEllipsis(piece, beyond) || /\d|[a-z][A-Z]|.{16}/.test(piece);

const reversed = (text: string): string => text.split('').reverse().join('');

/** Masks each start of the value that ends at a cut. */
function maskStarts(text: string, value: string, mask: string, isCut: IsCut): string {
  const start = value.slice(0, SHORTEST_PIECE);
  let result = '';
  let done = 0;
  for (let at = text.indexOf(start); at >= 0; at = text.indexOf(start, Math.max(at + 1, done))) {
    let end = at + start.length;
    while (end - at < value.length && text[end] === value[end - at]) end++;
    if (!isCut(text.slice(at, end), text.slice(end, end + 3))) continue;
    result += text.slice(done, at) + mask;
    done = end;
  }
  return result + text.slice(done);
}

/** Masks what a cut has left of a value: its start, or its end, which is its start when both are read backwards. */
function maskPiecesOf(text: string, secret: KnownSecret, isCut: IsCut): string {
  const { value } = secret;
  const isSecretCut: IsCut = (piece, beyond) => isCut(piece, beyond) && secret.isConfirmed();
  const rest = maskStarts(text, value, MASK, isSecretCut);
  if (!rest.includes(value.slice(-SHORTEST_PIECE))) return rest;
  const isSecretCutBackwards: IsCut = (piece, beyond) => isSecretCut(reversed(piece), beyond);
  return reversed(maskStarts(reversed(rest), reversed(value), reversed(MASK), isSecretCutBackwards));
}

function maskPieces(text: string, isCut: IsCut): string {
  // A line of a key is a secret by itself, and what it starts with in all keys is none.
  const oneLiners = knownSecrets().filter(({ value }) => !/\n|\\n/.test(value));
  return oneLiners.reduce((rest, secret) => maskPiecesOf(rest, secret, isCut), text);
}

function maskWholeValues(text: string, mask: (secret: string) => string): string {
  return knownSecrets().reduce((rest, secret) => (secret.isIn(rest) ? rest.replace(secret.pattern, mask) : rest), text);
}

/** Values go first, since a shape may be only a part of one. */
function maskAll(text: string, mask: (secret: string) => string, isCut: IsCut): string {
  const withoutShapes = maskWholeValues(text, mask).replace(SHAPES, (found) => masked(found, mask));
  return maskPieces(withoutShapes, isCut);
}

/**
 * Masks only the values of the environment's and the project's secrets. For text that must otherwise stay exact, as a
 * brief must: an example of a token in a failing test is what the agent has to work with.
 */
export function maskValues(text: string): string {
  return maskPieces(
    maskWholeValues(text, () => MASK),
    isAtEllipsis,
  );
}

/** Masks known values, and secrets of well-known shapes. Everything that is written down or sent passes through here. */
export function maskSecrets(text: string): string {
  return maskAll(text, () => MASK, isAtEllipsis);
}

/** For a part of a program's output, in which a value may be split among chunks or events. */
export function maskStreamed(text: string): string {
  // In JSON a secret at the start of a line follows `\n`, whose `n` would hide where its shape begins.
  const parted = maskWholeValues(text, () => MASK).replace(/\\[nrt]/g, '$&\0');
  return maskAll(parted, () => MASK, isAnywhere).replaceAll('\0', '');
}

/** Masks lines that belong together, and leaves each in its place. */
export function maskEachLine(lines: string[]): string[] {
  return maskAll(lines.join('\n'), (secret) => secret.replace(/[^\n]+/g, MASK), isAtEllipsis).split('\n');
}
