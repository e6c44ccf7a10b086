import { isUtf8 } from 'node:buffer';
import { isMap, isNode, isScalar } from 'yaml';
import { messageOf } from '../src/system/errors.ts';
import { decodeText } from '../src/system/text.ts';
import { type Card, type CardContent, type CardFields, FIELD_KINDS, FIELD_NAMES, isWritten } from './card.ts';
import { FileError } from './error.ts';
import { readFields } from './fields.ts';
import { readFlat, writeField } from './flat-yaml.ts';
import { lineOfKey, parseYaml, readMapping } from './yaml-document.ts';

const DASH = 0x2d;

function split(bytes: Buffer, file: string): { frontMatter: string; body: string } {
  let text = bytes[0] === DASH && bytes[1] === DASH && isUtf8(bytes) ? bytes.toString() : decodeText(bytes);
  // Carriage returns in the body of a card with LF fences are content, which kanban-md keeps.
  if (/^[^\n]*\r/.test(text)) text = text.replace(/\r\n?/g, '\n');
  const opening = /^\s*---[ \t]*(?=\n)/.exec(text);
  if (!opening)
    throw new FileError(file, 'A card starts with a line of just `---`, then YAML. Add it, or move the file away.', 1);
  const rest = text.slice(opening[0].length);
  const closing = /\n---[ \t\r]*(?:\n+|$)/.exec(rest);
  if (!closing) throw new FileError(file, 'The front matter never ends. Close it with a line of just `---`.', 1);
  return { frontMatter: rest.slice(1, closing.index), body: rest.slice(closing.index + closing[0].length) };
}

/** Length and FNV-1a: loading node:crypto would cost more than the hashing. */
function stampOf(bytes: Buffer): string {
  let hash = 0x811c9dc5;
  for (let at = 0; at < bytes.length; at++) hash = Math.imul(hash ^ (bytes[at] as number), 0x01000193);
  return `${bytes.length}-${(hash >>> 0).toString(36)}`;
}

/** `Title` is the field `title`, unless the card has that too. */
function spelling(key: string, written: object): string {
  const lower = key.toLowerCase();
  return Object.hasOwn(FIELD_KINDS, lower) && !Object.hasOwn(written, lower) ? lower : key;
}

/** `onSlowPath` is called when the card needs the yaml package. */
export function parseCard(bytes: Buffer, file: string, onSlowPath?: () => void): Card {
  const { frontMatter, body } = split(bytes, file);
  let values: Record<string, unknown> | undefined = readFlat(frontMatter);
  if (!values) {
    onSlowPath?.();
    const written = readMapping(`${frontMatter}\n`, file, 1);
    values = Object.fromEntries(Object.entries(written).map(([key, value]) => [spelling(key, written), value]));
  }
  const fields = readFields(values, (name, problem) => {
    throw new FileError(file, problem, lineOfKey(frontMatter, name, 1));
  });
  return Object.assign(fields, { body, file, stamp: stampOf(bytes) });
}

function flatFrontMatter(card: CardFields): string {
  return FIELD_NAMES.map((name) => (isWritten(name, card[name]) ? writeField(name, card[name]) : '')).join('');
}

/** Touches only the fields that changed, so that unknown keys and comments survive. */
function editedFrontMatter(frontMatter: string, before: Card, after: CardFields): string {
  const document = parseYaml(`${frontMatter}\n`, before.file, 1);
  const written = document.toJS();
  for (const { key } of isMap(document.contents) ? document.contents.items : []) {
    if (isScalar(key) && typeof key.value === 'string') key.value = spelling(key.value, written);
  }
  const fresh = parseYaml(flatFrontMatter(after), before.file);
  for (const name of FIELD_NAMES) {
    if (JSON.stringify(before[name]) === JSON.stringify(after[name])) continue;
    const [old, node] = [document.get(name, true), fresh.get(name, true)];
    if (isNode(old) && isNode(node)) Object.assign(node, { comment: old.comment, commentBefore: old.commentBefore });
    if (node) document.set(name, node);
    else document.delete(name);
  }
  try {
    return document.toString({ indent: 4, lineWidth: 0, flowCollectionPadding: false, doubleQuotedAsJSON: true });
  } catch (error) {
    throw new FileError(before.file, `${messageOf(error)}. Write the value out in place of the alias.`);
  }
}

/** The file's next content: always UTF-8 with LF fences, the only form that kanban-md reads. */
export function cardBytes(card: CardContent, earlier?: { card: Card; bytes: Buffer }): Buffer {
  const kept = earlier && split(earlier.bytes, earlier.card.file).frontMatter;
  const frontMatter = kept && !readFlat(kept) ? editedFrontMatter(kept, earlier.card, card) : flatFrontMatter(card);
  const body = card.body.replace(/^\n+/, '');
  return Buffer.from(`---\n${frontMatter}---\n${body && `\n${body}${body.endsWith('\n') ? '' : '\n'}`}`);
}
