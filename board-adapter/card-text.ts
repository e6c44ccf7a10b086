import { type Document, isMap, isScalar, type Node, Scalar, YAMLMap } from 'yaml';
import { messageOf } from '../src/system/errors.ts';
import { type FrontMatter, parseYamlAsText, readFrontMatter } from '../src/system/front-matter.ts';
import { shortHash } from '../src/system/hash.ts';
import { mixedEncodings } from '../src/system/mixed-encodings.ts';
import { decodeText } from '../src/system/text.ts';
import {
  type Card,
  type CardContent,
  type CardFields,
  FIELD_KINDS,
  FIELD_NAMES,
  type FieldName,
  isWritten,
} from './card.ts';
import { FileError } from './error.ts';
import { readFields } from './fields.ts';
import { BOARD_TAGS, lineOfKey, mappingOf, textNode, verifyYaml, writeYaml } from './yaml-document.ts';

/** A stretch beyond ASCII. The character before goes with it, or a U+FEFF would pass for a byte order mark. */
const STRETCH = /.?[\x80-\xff]+/gs;

/**
 * Several tools add to one card, each in its own encoding, and the loop writes it back. So that one's byte does not
 * garble another's text, each stretch of such a card is decoded by itself.
 */
function decodeCard(bytes: Buffer, file: string): string {
  if (!mixedEncodings(bytes)) return decodeText(bytes);
  const raw = bytes.toString('latin1');
  return raw.replace(STRETCH, (part, offset) => {
    const stretch = Buffer.from(part, 'latin1');
    const fault = mixedEncodings(stretch);
    if (fault) throw new FileError(file, fault.problem, raw.slice(0, offset + 1).split('\n').length);
    return decodeText(stretch);
  });
}

function readCardFile(bytes: Buffer, file: string): FrontMatter {
  const text = decodeCard(bytes, file);
  // Carriage returns in the body of a card with LF fences are content, which kanban-md keeps.
  const read = readFrontMatter(/^[^\n]*\r/.test(text) ? text.replace(/\r\n?/g, '\n') : text, {
    customTags: BOARD_TAGS,
  });
  if ('fault' in read) {
    const problem =
      read.fault === 'unclosed'
        ? 'The front matter never ends. Close it with a line of just `---`.'
        : 'A card starts with a line of just `---`, then YAML. Add it, or move the file away.';
    throw new FileError(file, problem, 1);
  }
  const { contents } = verifyYaml(read.document, read.yaml, file, read.yamlLine);
  if (isMap(contents)) lowerFieldNames(contents);
  return read;
}

/** `Title` is the field `title`, unless the card has that too. */
function lowerFieldNames(map: YAMLMap): void {
  for (const { key } of map.items) {
    const lower = String(key).toLowerCase();
    if (isScalar(key) && Object.hasOwn(FIELD_KINDS, lower) && !map.has(lower)) key.value = lower;
  }
}

export const stampOfCard = (bytes: Buffer): string => shortHash(bytes.toString('latin1'));

export function parseCard(bytes: Buffer, file: string): Card {
  const { yaml, yamlLine, document, body } = readCardFile(bytes, file);
  const fields = readFields(mappingOf(document, file, yamlLine + 1), (name, problem) => {
    throw new FileError(file, problem, lineOfKey(yaml, name, yamlLine));
  });
  return { ...fields, body: body.replace(/^[ \t\r]*(\n+|$)/, ''), file, stamp: stampOfCard(bytes) };
}

function fieldNode(document: Document, name: FieldName, value: unknown): Node {
  if (Array.isArray(value)) return document.createNode(value.map((item) => fieldNode(document, name, item)));
  return typeof value === 'string' && FIELD_KINDS[name] !== 'time' ? textNode(value) : new Scalar(String(value));
}

/** Writes the fields in kanban-md's form and order, and leaves unknown keys and comments where they are. */
function setFields(document: Document, card: CardFields, before?: CardFields): void {
  const map = isMap(document.contents) ? document.contents : new YAMLMap();
  document.contents = map;
  for (const [index, name] of FIELD_NAMES.entries()) {
    const old = map.get(name, true);
    const unchanged = before && JSON.stringify(before[name]) === JSON.stringify(card[name]);
    // A scalar is written again even so, since kanban-md cannot read forms such as `id: "1"`.
    if (unchanged && (!isScalar(old) || old.anchor || !card[name])) continue;
    if (!isWritten(name, card[name])) {
      map.delete(name);
      continue;
    }
    const node = Object.assign(fieldNode(document, name, card[name]), {
      comment: old?.comment,
      commentBefore: old?.commentBefore,
    });
    const later = map.items.findIndex(({ key }) => FIELD_NAMES.indexOf(String(key) as FieldName) > index);
    if (map.has(name) || later < 0) map.set(name, node);
    else map.items.splice(later, 0, document.createPair(name, node));
  }
}

/** The file's next content: always UTF-8 with LF fences, the only form that kanban-md reads. */
export function cardBytes(card: CardContent, earlier?: { card: Card; bytes: Buffer }): Buffer {
  const document = earlier ? readCardFile(earlier.bytes, earlier.card.file).document : parseYamlAsText('', BOARD_TAGS);
  setFields(document, card, earlier?.card);
  const body = card.body.replace(/^\n+/, '');
  try {
    return Buffer.from(`---\n${writeYaml(document)}---\n${body && `\n${body}${body.endsWith('\n') ? '' : '\n'}`}`);
  } catch (error) {
    if (!earlier) throw error;
    throw new FileError(earlier.card.file, `${messageOf(error)}. Write the value out in place of the alias.`);
  }
}
