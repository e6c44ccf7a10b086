import { Document, Scalar, type Tags } from 'yaml';
import { messageOf } from '../src/system/errors.ts';
import { parseYamlAsText } from '../src/system/front-matter.ts';
import { FileError } from './error.ts';

/** Only null is told apart from text, so `007` and a timestamp's nanoseconds come through as written. */
export const BOARD_TAGS: Tags = ['null'];

/** `firstLine` is the line of the file on which the YAML starts. */
export function verifyYaml(document: Document, text: string, file: string, firstLine = 1): Document {
  const [error] = document.errors;
  if (!error) return document;
  const line = firstLine + text.slice(0, error.pos[0]).split('\n').length - 1;
  const fix = error.code === 'BLOCK_AS_IMPLICIT_KEY' ? 'Put a value that contains ": " in quotes' : 'Fix the YAML';
  throw new FileError(file, `${error.message.split('\n')[0]}. ${fix}.`, line);
}

export function parseYaml(text: string, file: string): Document {
  return verifyYaml(parseYamlAsText(text, BOARD_TAGS), text, file);
}

export function isMapping(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function mappingOf(document: Document, file: string, firstLine = 1): Record<string, unknown> {
  let value: unknown;
  try {
    value = document.toJS() ?? {};
  } catch (error) {
    throw new FileError(file, `${messageOf(error)}. Put a value that starts with * in quotes.`);
  }
  if (isMapping(value)) return value;
  throw new FileError(file, 'This is not a YAML mapping. Write one `key: value` a line.', firstLine);
}

export function readMapping(text: string, file: string): Record<string, unknown> {
  return mappingOf(parseYaml(text, file), file);
}

/** Where a top-level key stands, for messages. */
export function lineOfKey(text: string, key: string, firstLine = 1): number | undefined {
  const index = text.split('\n').findIndex((line) => line.startsWith(`${key}:`));
  return index < 0 ? undefined : firstLine + index;
}

/** YAML 1.1's booleans, which kanban-md reads. Undefined for other values. */
export function readFlag(value: unknown): boolean | undefined {
  if (typeof value !== 'string') return undefined;
  if (/^(true|yes|y|on)$/i.test(value)) return true;
  return /^(false|no|n|off)$/i.test(value) ? false : undefined;
}

const { tags, compat } = new Document(null, { compat: 'yaml-1.1' }).schema;
/** What YAML 1.1 or 1.2 would take for a boolean, a null, a number or a date. */
const LOOK_ALIKES = [...tags, ...(compat ?? [])].flatMap((tag) => ('test' in tag && tag.test) || []);
/** kanban-md's reader refuses these or takes them for line ends, and the yaml package does not escape them. */
const UNREADABLE = /[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/g;

/** Text on one line, quoted as kanban-md quotes it. */
export function textNode(text: string): Scalar {
  const node = new Scalar(text.replace(/\p{Cs}/gu, '\ufffd'));
  const needsEscapes = /\p{Cc}/u.test(text) || text.search(UNREADABLE) >= 0;
  if (needsEscapes || LOOK_ALIKES.some((pattern) => pattern.test(text))) node.type = Scalar.QUOTE_DOUBLE;
  return node;
}

export function writeYaml(document: Document): string {
  return document
    .toString({ indent: 4, lineWidth: 0, flowCollectionPadding: false, doubleQuotedAsJSON: true, singleQuote: true })
    .replace(UNREADABLE, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);
}
