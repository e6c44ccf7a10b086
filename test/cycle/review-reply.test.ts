import { expect, test } from 'vitest';
import { readFindings } from '../../src/cycle/review/reply.ts';

const EXAMPLE = '{"findings": [{"title": "…", "body": "what is missing", "file": "a path"}]}';
const BRIEF = `+const none = {"findings": []};\n+const one = {"findings": [{"title": "Quoted"}]};\n${EXAMPLE}\n`;
const titles = (reply) => readFindings(reply, BRIEF)?.map(({ title }) => title);

test.each([
  '{"findings": [{"title": "Stub"}]}\nLet me know if you need more {or less}.',
  'I saw `if (x) { a: "b` there.\n```json\r\n{\r\n"findings": [{"title": "Stub",},],\r\n}\r\n```\nThat\'s all [1].',
  '{ // what I found, and it\'s not much }\n "findings": [ /* one */ {"title": "Stub"}]}',
  "{'findings': [{'title': 'Stub', 'body': 'It doesn't close its }'}]} Done.",
  '{findings: [{title: "Stub"}]}',
  '{“findings”: [{“title”: “Stub”}]}',
  'Here:\n[{"title": "Stub"}]\nThanks.',
  '{"Findings": [{"TITLE": "Stub"}]}',
  '{"findings": [{"title": "Stub", "body": "two\nlines { in C:\\users"}]}',
  '{"findings": [{"title": "Stub", "body": "a "quoted" word"}]}',
  '{"review": {"findings": {"title": "Stub"}}}',
  '{"issues": [{"title": "Stub"}]}',
  '{"findings": ["Stub"]}',
  '{"findings": [{"id": "1", "description": "Stub"}]}',
  '{"findings": [{"title": "Stub", "body": "cut o',
  '{"findings": [{"title": "Stub"}]}\nOnce that is fixed I will answer {"findings": []}',
  `${BRIEF}{"findings": [{"title": "Stub"}]}`,
])('the finding is read in %j', (reply) => {
  expect(titles(reply)).toEqual(['Stub']);
});

test.each([
  '{"findings": []}\nAll good.',
  '```json\n[]\n```',
  "{'Findings': [ // none\n],}",
  'It serves [{"title": "Post"}], as asked.\n{"findings": []}',
  `You asked for ${EXAMPLE}, so: {"findings": []}`,
])('nothing was found in %j', (reply) => {
  expect(titles(reply)).toEqual([]);
});

test.each([
  '',
  'The export is a stub. It returns []',
  '{"findings": [',
  '{"findings": [...]}',
  '{"findings": [7]}',
  '{"findings": "see above"}',
  '"findings": a stub\n{"findings": []}',
  EXAMPLE,
  BRIEF,
])('%j cannot be read, which is not the same', (reply) => {
  expect(titles(reply)).toBeUndefined();
});

test('a backslash in a finding stays', () => {
  expect(titles('{"findings": [{"title": "\\d and \\\\w"}]}')).toEqual(['\\d and \\w']);
});
