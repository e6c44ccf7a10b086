import { expect, test } from 'vitest';
import { inert } from '../../src/app/views/report/inert.ts';
import { withoutForgeCommands } from '../../src/cycle/landing/forge-commands.ts';
import { withReport } from '../../src/runner/pull-request/description.ts';
import { judgeChecks } from '../../src/runner/pull-request/judge-checks.ts';

const GRACE = 1000;

/** Each check is written as "name state". */
function judged({ checks = [], onBase = [], expected = {}, record = {}, after = GRACE }) {
  const read = (words) =>
    words.map((each) => ({ id: each, name: each.split(' ')[0], state: each.split(' ')[1], group: '' }));
  const { state, needs } = judgeChecks({
    ...{ checks: read(checks), onBase: read(onBase), graceMs: GRACE, now: after },
    expected: { required: [], areSure: false, mindingDrafts: [], ...expected },
    record: { isDraft: false, pushedAt: 0, knownChecks: [], skippedInDraft: [], ...record },
  });
  return [state, needs].filter(Boolean).join(' ');
}

const stale = { readyAt: 0, skippedInDraft: ['b skipped'] };

test.each([
  ['all pass', { checks: ['a passed'], onBase: ['a passed'], after: 0 }, 'passed'],
  ['the first check ever has only just passed', { checks: ['a passed'], after: 0 }, 'pending'],
  ['one fails while another runs', { checks: ['a failed', 'b running'] }, 'failed'],
  ['the base fails it too', { checks: ['a failed'], onBase: ['a failed'] }, 'passed'],
  ['the base is still running it', { checks: ['a failed'], onBase: ['a running'] }, 'pending'],
  ['one was cancelled, on the base too', { checks: ['a cancelled'], onBase: ['a cancelled'] }, 'pending person'],
  ["one of the base's is late", { checks: ['a passed'], onBase: ['b passed'], after: GRACE - 1 }, 'pending'],
  ["one of the base's never comes", { checks: ['a passed'], onBase: ['b passed'] }, 'passed'],
  ["an earlier commit's is late", { record: { knownChecks: ['a'] }, after: GRACE - 1 }, 'pending'],
  ['a required one never comes', { checks: ['a passed'], expected: { required: ['b'] } }, 'pending person'],
  ['none comes on a draft', { expected: { areSure: true }, record: { isDraft: true } }, 'pending ready'],
  ['there are none', {}, 'none'],
  ['one is skipped on a draft', { checks: ['a passed', 'b skipped'], record: { isDraft: true } }, 'pending ready'],
  ['it is skipped again once ready', { checks: ['a passed', 'b skipped'], record: { readyAt: 0 } }, 'passed'],
  ['it does not run again, and minds no draft', { checks: ['a passed', 'b skipped'], record: stale }, 'passed'],
  [
    'it does not run again, and minds drafts',
    { checks: ['a passed', 'b skipped'], record: stale, expected: { mindingDrafts: [''] } },
    'pending person',
  ],
  ['nothing else has run', { checks: ['b skipped'], record: stale }, 'pending person'],
])('checks: %s', (_, seen, verdict) => {
  expect(judged(seen)).toBe(verdict);
});

test("a description keeps all that a person wrote, also where a mark is gone, and fits the forge's limit", () => {
  const first = withReport('Mine.', '## Old\n\n- [ ] a\n');
  expect(withReport(first, '## Old\n\n- [ ] a\n')).toBe(first);
  for (const edited of [
    first.replace('- [ ] a', '- [x] a\nA note.'),
    first.replace('<!-- goal-loop report -->', 'A note.'),
  ]) {
    const next = withReport(edited, '## New\n');
    expect(next).toMatch(/^Mine\.\n+A note\.\n\n<!-- goal-loop report -->\n\n## New\n\n<!-- end[^\n]*$/);
  }
  const long = withReport('Mine.', Array.from({ length: 9000 }, (_, index) => `- row ${index}`).join('\n'));
  expect([long.length < 65_536, long.includes('cut short')]).toEqual([true, true]);
});

test('only the mentions and closing keywords that the person wrote keep their effect', () => {
  const message = 'Closes #1, resolves: acme/app#2, fix https://github.com/a/b/issues/3 for @ann and @bob, not a@b.c';
  expect(withoutForgeCommands(message, 'Fix #1, and tell @ann')).toBe(
    'Closes #1, resolves: `acme/app#2`, fix `https://github.com/a/b/issues/3` for @ann and `@bob`, not a@b.c',
  );
  expect(inert('Fixes GH-4 and https://github.com/a/b/issues/3')).toBe(
    'Fixes GH-<!-- -->4 and https://github.com/a/b/issues/<!-- -->3',
  );
});
