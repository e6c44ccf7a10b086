import { type CardFields, FIELD_KINDS, type FieldName } from './card.ts';

/*
 * The small part of YAML that kanban-md writes: known keys, one-line scalars, block lists and no comments. The yaml
 * package needs 3 s for 10,000 cards, so this part is read here, and anything in doubt is left to the package.
 */

type FlatValue = string | string[] | null;

const LINE = /^(?:([a-z_]+):(?: (.+))?| {4}- (.+))$/;
const UNPRINTABLE = /[\p{Cc}\p{Cs}\u2028\u2029\ufeff\ufffe\uffff]/u;
const NEEDS_QUOTES = /^[\s,[\]{}#&*!|>'"%@`]|^[-?:](?: |$)|^(?:---|\.\.\.)|: | #|[:\s]$/;
const NULL = /^(?:~|null|Null|NULL)$/;
/** Text that YAML 1.1 or 1.2 would take for a boolean, a null, a number, a time or a date. */
const LOOK_ALIKE =
  /^(?:y|n|yes|no|on|off|true|false|null|~|<<|=|[-+]?\.(?:inf|nan)|[-+]?(?:0[xob][\da-f_]+|[\d_.][\d_.:]*(?:e[-+]?\d+)?|e[-+]?\d+)|\d{4}-\d\d?-\d\d?(?:[t ]+\d.*)?)$/i;

function readScalar(written: string): string | undefined {
  if (UNPRINTABLE.test(written)) return undefined;
  if (!NEEDS_QUOTES.test(written)) return NULL.test(written) ? undefined : written;
  if (/^'[^']*(?:''[^']*)*'$/.test(written)) return written.slice(1, -1).replaceAll("''", "'");
  if (!written.startsWith('"') || !written.endsWith('"')) return undefined;
  try {
    return JSON.parse(written);
  } catch {
    return undefined;
  }
}

/** What the yaml package would read, or undefined where the front matter is not of the flat form. */
export function readFlat(frontMatter: string): Record<string, FlatValue> | undefined {
  const values: Record<string, FlatValue> = {};
  let listKey: string | undefined;
  let list: string[] = [];
  for (const line of frontMatter.split('\n')) {
    const match = LINE.exec(line);
    if (!match) return undefined;
    const key = match[1];
    const written = match[2] ?? match[3];
    const value = written === undefined ? null : readScalar(written);
    if (value === undefined) return undefined;
    if (key) {
      if (!Object.hasOwn(FIELD_KINDS, key) || key in values) return undefined;
      values[key] = value;
      listKey = value === null ? key : undefined;
      if (listKey) list = [];
    } else {
      if (!listKey || value === null) return undefined;
      list.push(value);
      values[listKey] = list;
    }
  }
  return values;
}

/** Always one line, and always read back as the same text. */
export function writeScalar(text: string): string {
  if (text === '' || LOOK_ALIKE.test(text) || UNPRINTABLE.test(text)) {
    const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
    return JSON.stringify(text.replace(/\p{Cs}/gu, '\ufffd')).replace(new RegExp(UNPRINTABLE, 'gu'), escaped);
  }
  return NEEDS_QUOTES.test(text) ? `'${text.replaceAll("'", "''")}'` : text;
}

export function writeField(name: FieldName, value: CardFields[FieldName]): string {
  const write = (item: unknown): string =>
    typeof item === 'string' && FIELD_KINDS[name] !== 'time' ? writeScalar(item) : String(item);
  if (!Array.isArray(value)) return `${name}: ${write(value)}\n`;
  return `${name}:\n${value.map((item) => `    - ${write(item)}\n`).join('')}`;
}
