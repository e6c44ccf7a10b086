import { type CardFields, FIELD_KINDS, FIELD_NAMES, type FieldKind, type FieldName } from './card.ts';
import { isDate, normalTimestamp, ZERO_TIME } from './time.ts';
import { readFlag } from './yaml-document.ts';

type Read<T> = (value: unknown) => T | undefined;

const readText: Read<string> = (value) => (typeof value === 'string' ? value : undefined);

export const readId: Read<number> = (value) =>
  typeof value === 'string' && /^\d{1,15}$/.test(value) ? Number(value) : undefined;

/** A lone value, or several with commas between, is taken for the list that its writer meant. */
function listOf<T>(read: Read<T>): Read<T[]> {
  return (value) => {
    const items = typeof value === 'string' ? value.split(',').map((item) => item.trim()) : value;
    if (!Array.isArray(items)) return undefined;
    const list = items.filter((item) => item !== null).map(read);
    return list.includes(undefined) ? undefined : (list as T[]);
  };
}

const KINDS: Record<FieldKind, { read: Read<unknown>; wanted: string }> = {
  id: { read: readId, wanted: 'a whole number, such as 7' },
  ids: { read: listOf(readId), wanted: 'a list of card ids, such as [3, 7]' },
  text: { read: readText, wanted: 'text, in quotes if it starts with a bracket' },
  texts: { read: listOf(readText), wanted: 'a list of words, such as [bug, api]' },
  time: { read: (value) => normalTimestamp(readText(value) ?? ''), wanted: 'a time such as 2026-01-31T09:30:00Z' },
  date: { read: (value) => (isDate(readText(value) ?? '') ? value : undefined), wanted: 'a date such as 2026-01-31' },
  flag: { read: readFlag, wanted: 'true or false' },
};

/** Checks a card's front matter, whose scalars are all still text. */
export function readFields(
  values: Record<string, unknown>,
  fail: (name: FieldName, problem: string) => never,
): CardFields {
  const fields: CardFields = {
    id: 0,
    title: '',
    status: '',
    priority: '',
    created: ZERO_TIME,
    updated: ZERO_TIME,
    tags: [],
    depends_on: [],
    blocked: false,
  };
  for (const name of FIELD_NAMES) {
    const value = values[name];
    if (value === undefined || value === null || value === '') continue;
    const { read, wanted } = KINDS[FIELD_KINDS[name]];
    (fields as Record<FieldName, unknown>)[name] =
      read(value) ?? fail(name, `\`${name}\` is not valid. Write ${wanted}.`);
  }
  if (fields.id < 1) fail('id', 'The card has no id. Give it an `id:` from 1 up that no other card has.');
  if (!fields.title.trim()) fail('title', 'The card has no title. Give it a `title:`.');
  if (!fields.status.trim()) fail('status', 'The card has no status. Add `status: todo` or another.');
  return fields;
}
