import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { cardFileName } from '../../board-adapter/card.ts';
import { cardBytes } from '../../board-adapter/card-text.ts';
import { cardJson, parseCard } from '../../board-adapter/index.ts';
import { cardText, GOLDEN } from './support.ts';

const SEEDED = { seed: 20260131, numRuns: 500 };
const parseText = (text) => parseCard(Buffer.from(text), 'card.md');

const pieces = [
  ...' \t\n\r:#-?\'"\\[]{},&*!|>%@`~.01e_é\u0085\u00a0\u2028\ufeff\x7f\0🌱',
  '---',
  'yes',
  'null',
  '2026-01-02',
  'a',
  ': ',
];
const awkward = fc.string({ unit: fc.constantFrom(...pieces), minLength: 1, maxLength: 6 });
const text = fc.oneof(awkward, fc.string({ unit: 'binary', minLength: 1 }));
const word = text.filter((value) => value.trim() !== '');
const id = fc.integer({ min: 1, max: 99_999 });
const time = fc.constantFrom(
  '2026-12-25T16:44:24.217797794+05:30',
  '2026-01-02T03:04:05Z',
  '2026-01-02T03:04:05.5-08:00',
);
const required = { id, title: word, status: word, priority: text, created: time, updated: time, blocked: fc.boolean() };
const lists = { tags: fc.array(text, { maxLength: 3 }), depends_on: fc.array(id, { maxLength: 3 }) };
const body = fc.oneof(
  fc.constant(''),
  text.map((value) => `${value}\n`.replace(/^\n+/, '')),
);
const optional = {
  started: time,
  assignee: text,
  due: fc.constant('2027-03-01'),
  estimate: text,
  parent: id,
  block_reason: text,
};
const card = fc.record(
  { ...required, ...lists, body, ...optional },
  { requiredKeys: [...Object.keys({ ...required, ...lists }), 'body'], noNullPrototype: true },
);
const contentOf = ({ file: _file, stamp: _stamp, ...content }) => content;

test('any card reads back as it was written', () => {
  const property = fc.property(card, (content) => {
    expect(contentOf(parseCard(cardBytes(content), 'card.md'))).toEqual(content);
  });
  fc.assert(property, SEEDED);
});

test('YAML 1.1 and 1.2 readers see the same text in what is written', () => {
  const property = fc.property(card, fc.constantFrom('1.1', '1.2'), (content, version) => {
    const seen = parse(cardBytes(content).toString().slice(4).split('\n---\n')[0], { version });
    expect([seen.title, seen.estimate, seen.tags ?? []]).toEqual([content.title, content.estimate, content.tags]);
  });
  fc.assert(property, SEEDED);
});

test('any change to a card with keys of its own keeps those keys and its comments', () => {
  const property = fc.property(card, card, (first, second) => {
    const bytes = Buffer.from(cardBytes(first).toString().replace('---\n', '---\nmine: {n: 007} # kept\n'));
    const written = cardBytes(second, { card: parseCard(bytes, 'card.md'), bytes });
    expect(contentOf(parseCard(written, 'card.md'))).toEqual(second);
    expect(written.toString()).toContain('mine: {n: 007} # kept\n');
  });
  fc.assert(property, { ...SEEDED, numRuns: 200 });
});

test('the cards that kanban-md wrote get the same names and, but for two spellings, the same bytes', () => {
  const tasks = join(GOLDEN, 'lived-in/kanban/tasks');
  const respelled = [];
  for (const name of readdirSync(tasks)) {
    const bytes = readFileSync(join(tasks, name));
    const parsed = parseCard(bytes, name);
    expect(cardFileName(parsed.id, parsed.title)).toBe(name);
    if (!cardBytes(parsed).equals(bytes)) respelled.push(parsed.title);
  }
  expect(respelled).toEqual(['Sprout 🌱 badge for first-time borrowers', 'Two-line title\nwith a second line']);
});

test("nothing is written that kanban-md's reader refuses or takes for a line end", () => {
  const property = fc.property(card, (content) => {
    expect(cardBytes({ ...content, body: '' }).toString()).not.toMatch(/[^\P{Cc}\n]|[\u2028\u2029\ufeff\ufffe\uffff]/u);
  });
  fc.assert(property, SEEDED);
});

test('a change to a plain card gives the bytes of a new one', () => {
  const property = fc.property(card, card, (first, second) => {
    const bytes = cardBytes(first);
    expect(String(cardBytes(second, { card: parseCard(bytes, 'card.md'), bytes }))).toBe(String(cardBytes(second)));
  });
  fc.assert(property, { ...SEEDED, numRuns: 200 });
});

const clean = cardText(1, 'assignee: Zoë\ntags:\n    - a\n    - b\n', '\nOne.\nTwo.\n');
test.each([
  ['a BOM', Buffer.from(`\ufeff${clean}`)],
  ['CRLF', Buffer.from(clean.replaceAll('\n', '\r\n'))],
  ['UTF-16', Buffer.from(`\ufeff${clean.replaceAll('\n', '\r\n')}`, 'utf16le')],
  ['a Windows code page', Buffer.from(clean, 'latin1')],
  ['spaces after the fences', Buffer.from(clean.replaceAll('---', '--- '))],
  [
    'a quoted id and tags on one line',
    Buffer.from(clean.replace('id: 1', 'id: "1"').replace('\n    - a\n    - b', ' a, b')),
  ],
  ['capitals in its keys', Buffer.from(clean.replace('title:', 'Title:').replace('tags:', 'TAGS:'))],
])('a card saved with %s reads like a clean one', (_, bytes) => {
  expect(cardJson(parseCard(bytes, 'card.md'))).toEqual(cardJson(parseText(clean)));
});

test.each([
  ['2026-01-02', '2026-01-02T00:00:00Z'],
  ['2026-01-02 03:04:05', '2026-01-02T03:04:05Z'],
  ['"2026-01-02T03:04:05.120+00:00"', '2026-01-02T03:04:05.12Z'],
])('the time %s reads as %s', (written, normal) => {
  expect(parseText(cardText(1, `created: ${written}\n`)).created).toBe(normal);
});

test.each([
  ['Just notes\n', 'card.md:1: A card starts with'],
  ['---\nid: 1\n', 'card.md:1: The front matter never ends'],
  ['---\nid: 1\nstatus: todo\n---\n', 'card.md: The card has no title'],
  [cardText(1, 'due: 2026-02-30\n'), 'card.md:5: `due` is not valid'],
  [cardText(1, 'depends_on: [x]\n'), 'card.md:5: `depends_on` is not valid'],
  [cardText(1, 'status: done\n'), 'card.md:5: Map keys must be unique'],
  [cardText(1, 'assignee: a: b\n'), 'in quotes'],
])('%j is refused with its line and the fix', (written, message) => {
  expect(() => parseText(written)).toThrow(message);
});

test('front matter that opens with ---js is never run', () => {
  expect(() => parseText('---js\n{id: globalThis.ran = 1, title: "a", status: "todo"}\n---\n')).toThrow('just `---`');
  expect(globalThis.ran).toBeUndefined();
});

test('a byte of another encoding garbles nothing else in a card', () => {
  const front = '---\nid: 1\ntitle: Prüfe\nstatus: todo\n---\n日本語 ';
  const card = parseCard(Buffer.concat([Buffer.from(front), Buffer.from('café\n', 'latin1')]), '001-a.md');
  expect(card).toMatchObject({ title: 'Prüfe', body: '日本語 café\n' });
});

test('a card is read rightly, or refused with the line of its stray byte', () => {
  const card = (body) =>
    parseCard(Buffer.from(`---\nid: 1\ntitle: a\nstatus: todo\n---\n${body}`, 'latin1'), '001-a.md');
  expect(card('\x84Fu\xdf\x93').body).toBe('„Fuß“');
  expect(() => card('\nGr\xc3\xb6\xdfe')).toThrow('001-a.md:7: ');
});
