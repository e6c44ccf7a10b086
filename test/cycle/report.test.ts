import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readReply } from '../../src/cycle/replies/report.ts';

const SEEDED = { seed: 20_261_225, numRuns: 500 };
const words = fc.stringMatching(/^[\w{}"\\`:,][\w {}"\\`:,]{0,40}[\w{}"]$/);

test('the last report counts, fenced or not, and the words before it are kept', () => {
  const reply =
    '{"summary": "early"}\nI fixed it.\n```json\n{\n "status": "Done",\n "summary": "late", "wait_secs": "5"\n}\n```\n';
  expect(readReply(reply, '')).toEqual({
    report: { status: 'done', summary: 'late', waitSecs: 5 },
    said: '{"summary": "early"}\nI fixed it.',
  });
});

test('a bad field or item does not spoil the rest', () => {
  const reply = JSON.stringify({
    status: 'finished',
    next: 7,
    summary: 'ok',
    cards: [{}, 'Plain', { title: 'T', verify: 3 }],
    promote: [2, 'x', -1],
  });
  expect(readReply(reply, '').report).toEqual({
    summary: 'ok',
    cards: [{ title: 'Plain' }, { title: 'T' }],
    leftOut: [expect.stringContaining("1 of the report's 3 cards")],
    promote: [2],
  });
});

test('JSON that is quoted from the brief, or is not a report, is no report', () => {
  expect(readReply('It says {"status": "blocked"}', 'Output: {"status": "blocked"}').report).toBeUndefined();
  expect(readReply('{"name": "x", "inner": {"status": "blocked"}}', '').report).toBeUndefined();
});

test('any report is read back after any prose', () => {
  const report = fc.record({
    status: fc.constantFrom('done', 'progress', 'blocked', 'waiting'),
    summary: words,
    next: words,
  });
  const property = fc.property(
    fc.string({ unit: 'binary' }),
    report,
    fc.constantFrom(0, 2),
    (prose, written, indent) => {
      expect(readReply(`${prose}\n${JSON.stringify(written, null, indent)}\n`, '').report).toEqual(written);
    },
  );
  fc.assert(property, SEEDED);
});

test('no reply breaks the reader, and no field comes out unbounded', () => {
  const key = fc.constantFrom('status', 'summary', 'cards', 'promote', 'criteria', 'wait_secs', '__proto__');
  const property = fc.property(fc.dictionary(key, fc.jsonValue()), fc.nat(400), (value, cut) => {
    const text = JSON.stringify(value);
    const { report = {} } = readReply(text + text.slice(0, cut), '');
    expect(report.waitSecs ?? 0).toBeLessThanOrEqual(86_400);
    expect((report.cards ?? []).every(({ title }) => typeof title === 'string' && title !== '')).toBe(true);
    expect((report.promote ?? []).every((id) => Number.isInteger(id) && id > 0)).toBe(true);
  });
  fc.assert(property, SEEDED);
});

test.each([
  'It now returns {"status": "waiting", "id": 7} while queued.',
  '```json\n{"status": "blocked"}\n```\nThat is what the API says.',
])('JSON that does not end the reply is no report: %s', (reply) => {
  expect(readReply(reply, '')).toEqual({ report: undefined, said: reply });
});

test('a report is read as models write it, also before a last sentence', () => {
  const reply =
    "No way.\n```json\n{'Status': 'blocked', waitSecs: 5, 'summary': 'No key',}\n```\nTell me when you have one.";
  expect(readReply(reply, '')).toEqual({
    report: { status: 'blocked', summary: 'No key', waitSecs: 5 },
    said: 'No way.\nTell me when you have one.',
  });
});
