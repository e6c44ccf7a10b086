import { expect, test } from 'vitest';
import { project } from './project.ts';

const read = (tap) => project({ 'out.tap': tap }).run('cat out.tap');

test.each(['\n', '\r\n'])('reads points, directives, subtests and diagnostics with line ending %j', async (ending) => {
  const lines = `TAP version 14
# Subtest: math
    ok 1 - adds # time=3ms
    not ok 2 - divides
      ---
      message: by zero
      stack: |
        ok 3 - inside yaml
      ...
    1..2
not ok 1 - math
ok 9 - printed by a test
ok 2 - issue \\#4 # SKIP no network
not ok 3 - later # TODO
ok 4 - \x1b[32mtwice\x1b[0m
ok 5 - twice
1..5
`;
  const { statuses, report, test } = await read(lines.replaceAll('\n', ending));
  expect(statuses).toEqual({
    'math > adds': 'passed',
    'math > divides': 'failed',
    'issue #4': 'skipped',
    later: 'todo',
    twice: 'passed',
    'twice #2': 'passed',
  });
  expect(test('divides').failure).toMatch(/^message: by zero/);
  expect(report).toMatchObject({ runners: ['TAP'], complete: true });
});

test.each([
  ['stops short of its plan', '1..3\nok 1 a\n'],
  ['has no plan', 'TAP version 13\nok 1 a\n'],
  ['bails out', '1..1\nok 1 a\nBail out! no db\n'],
])('a stream that %s is incomplete', async (_what, tap) => {
  const { report, statuses } = await read(tap);
  expect(report.complete).toBe(false);
  expect(statuses).toEqual({ a: 'passed', TAP: 'failed file' });
});

test('reads one stream after another', async () => {
  const { statuses, report, test } = await read('1..1\nok 1 a\n1..1\nnot ok 1 b\n# got 2\nok 1 c\n1..1\n');
  expect(statuses).toEqual({ a: 'passed', b: 'failed', c: 'passed' });
  expect(test('b').failure).toBe('got 2');
  expect(report.complete).toBe(true);
});

test('a command that is no runner keeps its exit code and gives no report', async () => {
  const { result, report } = await project({}).run('echo ok; node -e "process.exit(7)"');
  expect(result).toMatchObject({ exitCode: 7, output: 'ok\n' });
  expect(report).toBeUndefined();
});

test('a program that is not installed is still not found', async () => {
  const { run, root } = project({});
  const { result } = await run('command -v go || command -v cargo || command -v pytest', { env: { PATH: root } });
  expect(result).toMatchObject({ passed: false, output: '' });
});
