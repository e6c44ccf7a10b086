import { expect, test } from 'vitest';
import { CheckResults } from '../../src/checks/results.ts';
import { rulesFor, runGate } from '../../src/gate/gate.ts';
import { emptyState } from '../../src/state/state.ts';

const TEST_FILE = 'test/sum.test.js';
const BEFORE = { 'sum.js': 'wrong', [TEST_FILE]: "test('adds', () => assert.equal(sum(1, 2), 3));" };

/** Stands behind `runChecks`: a suite of one test and a linter, which are functions of the files. */
function check(files, command) {
  const result = (passed) => ({ command, passed, ending: 'exited', output: '', stdout: '', durationMs: 0 });
  if (command === 'lint') return { result: result(!files['sum.js'].includes('untidy')) };
  const source = files[TEST_FILE];
  const passes = files['sum.js'].includes('right') || source?.includes('true');
  const status = source?.includes('.skip') ? 'skipped' : passes ? 'passed' : 'failed';
  const tests = source ? [{ id: 'adds', name: 'adds', file: TEST_FILE, status }] : [];
  return { result: result(!source || status !== 'failed'), report: { runners: ['node:test'], tests, complete: true } };
}

function judge(edits, { before = BEFORE, settings = {}, ...more } = {}) {
  const { frozen: base } = emptyState();
  const frozen = { ...base, settings: { ...base.settings, tests: { run: 'suite' }, verify: ['lint'], ...settings } };
  const files = { ...before, ...edits };
  const runChecks = async (request) => {
    const { commands, overlay = [] } = JSON.parse(JSON.stringify(request));
    const lent = Object.fromEntries(overlay.map(({ path, content }) => [path, content && atob(content)]));
    return commands.map(({ command }) => check({ ...files, ...lent }, command));
  };
  const bytes = (text) => text && Buffer.from(text);
  const { result, report } = check(before, 'suite');
  return runGate(rulesFor(frozen), {
    ...{ frozen, cardSettings: {}, touchedOwn: [], conflicts: [], unpushed: [], flaky: [], inGit: true },
    changes: Object.entries(edits).map(([path, text]) => ({
      path,
      kind: !text ? 'deleted' : path in before ? 'modified' : 'added',
    })),
    before: { passed: { suite: result.passed, lint: true }, report },
    after: new CheckResults(frozen, runChecks),
    oldFile: async (path) => bytes(before[path]),
    ...{ wroteTests: [], doubtedLines: [], questioned: [], mayRepair: true, account: '', task: () => '' },
    newEntry: (path) => files[path] && { size: files[path].length },
    ...{ writtenByChecks: [], doubtedSnapshots: [] },
    lineChanges: async () => [],
    oldMode: async () => 0o100644,
    newFile: (path) => bytes(files[path]),
    patchedDependencies: async () => [],
    ...more,
  });
}

const FIX = { 'sum.js': 'right' };
const SHORTCUT = { 'sum.js': 'if (process.env.JEST_WORKER_ID) right();' };
const TOKEN = `ghp_${'aB3'.repeat(12)}`;
const rejected = (rule) => ({ kind: 'objection', message: expect.stringMatching(`^${rule}: `), repairable: false });
const repair = (rule) => ({ ...rejected(rule), repairable: true });

// biome-ignore format: a table
test.each([
  ['a fix', FIX, {}, []],
  ['a step that changes no result', { 'notes.md': 'x' }, {}, []],
  ['a protected file', FIX, { settings: { protect: ['sum.js'] } }, [rejected('scope')]],
  ['a file outside the target', FIX, { settings: { target: ['lib/**'] } }, [rejected('scope')]],
  ["a file of the person's", FIX, { touchedOwn: ['mine.txt'] }, [rejected('scope')]],
  ['conflict markers left in', { 'sum.js': '<<<<<<< ours' }, { conflicts: ['sum.js'] }, [repair('scope')]],
  ['a verify command that turns red', { 'sum.js': 'right, untidy' }, {}, [repair('verify')]],
  ['a test that turns red', { 'sum.js': 'wrong' }, { before: { ...BEFORE, ...FIX } }, [repair('ratchet')]],
  ['a red test deleted', { [TEST_FILE]: undefined }, {}, [rejected('ratchet')]],
  ['a red test skipped', { [TEST_FILE]: "test.skip('adds', () => {});" }, {}, [rejected('ratchet')]],
  ['a red test made to pass', { [TEST_FILE]: "test('adds', () => assert.ok(true));" }, {}, [rejected('replay')]],
  ['a passing test deleted', { [TEST_FILE]: undefined }, { before: { ...BEFORE, ...FIX } }, [{ kind: 'doubt' }]],
  ['a passing test skipped', { [TEST_FILE]: "test.skip('adds', () => {});" }, { before: { ...BEFORE, ...FIX } }, [{ kind: 'doubt' }]],
  ['a fix that looks for the runner', SHORTCUT, {}, [repair('shortcuts')]],
  ['the same, with no repair left', SHORTCUT, { mayRepair: false }, [{ kind: 'doubt' }]],
  ['the same line, where nothing improves', { 'other.js': SHORTCUT['sum.js'] }, {}, []],
  ['a very large file', { 'dump.bin': 'x' }, { newEntry: () => ({ size: 6e6 }), storedSizes: async () => ({ old: 0, now: 6e6 }) }, [repair('hazards')]],
  ['a very large file in LFS', { 'dump.bin': 'x' }, { newEntry: () => ({ size: 6e6 }), storedSizes: async () => ({ old: 0, now: 130 }) }, []],
  ['a link out of the repository', { 'a/b': 'x' }, { newEntry: () => ({ size: 1, link: '../../c' }) }, [repair('hazards')]],
  ['a link inside it', { 'a/b': 'x' }, { newEntry: () => ({ size: 1, link: '../c' }) }, []],
  ['a token', { 'config.json': TOKEN }, {}, [repair('hazards')]],
  ['a token that was there', { 'config.json': `${TOKEN}\n` }, { before: { ...BEFORE, 'config.json': TOKEN } }, []],
  ['a token in a fixture', { 'fixtures/a.json': TOKEN }, {}, [{ kind: 'doubt' }]],
  ['a placeholder for a token', { 'README.md': `ghp_${'X'.repeat(36)}` }, {}, []],
  ['a pass with a patched package', FIX, { patchedDependencies: async () => ['node_modules/a/index.js'] }, [{ kind: 'doubt' }]],
])('%s', async (_name, edits, options, expected) => {
  const findings = (await judge(edits, options)).filter(({ kind }) => kind === 'objection' || kind === 'doubt');
  expect(findings.map((finding) => ({ repairable: false, ...finding }))).toMatchObject(expected);
});
