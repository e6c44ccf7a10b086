import { beforeAll, expect, test } from 'vitest';
import { NASTY, project } from '../checks/project.ts';
import { requireProgram } from './installed.ts';

beforeAll(() => requireProgram('pytest', '--version'));

test('reads every outcome, once, and not the runs that a test spawns', async () => {
  const { statuses, report, result, test } = await project({
    'inner.py': 'def test_inner(): pass',
    'tests/test_a.py': `import pytest, subprocess
@pytest.fixture
def leaky():
    yield
    raise OSError("in teardown")
class TestSum:
    @pytest.mark.parametrize("n", [1, 2])
    def test_n(self, n): assert n == 1
def test_spawns(): subprocess.check_call(["pytest", "inner.py"])
def test_teardown(leaky): pass
@pytest.mark.skip
def test_skip(): pass
@pytest.mark.xfail
def test_xfail(): assert 0
@pytest.mark.xfail
def test_xpass(): pass
def test_slow(): pass
`,
  }).run('pytest -q -k "not slow" --junitxml=junit.xml');
  expect(statuses).toEqual({
    'tests/test_a.py::TestSum > test_n[1]': 'passed',
    'tests/test_a.py::TestSum > test_n[2]': 'failed',
    'tests/test_a.py::test_spawns': 'passed',
    'tests/test_a.py::test_teardown': 'failed',
    'tests/test_a.py::test_skip': 'skipped',
    'tests/test_a.py::test_xfail': 'todo',
    'tests/test_a.py::test_xpass': 'todo',
    'tests/test_a.py::test_slow': 'skipped',
  });
  expect(report).toMatchObject({ runners: ['pytest'], complete: true });
  expect(test('[2]').failure).toMatch(/^assert 2 == 1/);
  expect(result.exitCode).toBe(1);
});

test('a file that does not import fails as a whole, hides no other, and keeps the exit code', async () => {
  const { run, shell } = project({ 'test_a.py': 'import missing', 'test_b.py': 'def test_b(): pass' });
  const { statuses, result, test } = await run('pytest');
  expect(statuses).toEqual({ 'test_a.py': 'failed file', 'test_b.py::test_b': 'passed' });
  expect(test('test_a.py').failure).toMatch(/^ModuleNotFoundError/);
  expect(result.exitCode).toBe((await shell('pytest')).exitCode);
});

test.each(['os._exit(0)', 'pytest.exit("bye", 0)'])('%s leaves the run incomplete', async (code) => {
  const source = `import os, pytest\ndef test_a(): pass\ndef test_b(): ${code}\ndef test_c(): pass`;
  const { statuses, report } = await project({ 'test_a.py': source }).run('pytest');
  expect(statuses).toEqual({ 'test_a.py::test_a': 'passed', 'test_a.py::test_b': 'failed' });
  expect(report.complete).toBe(false);
});

test('a conftest that does not import is a failure', async () => {
  const { report } = await project({ 'conftest.py': 'import missing' }).run('pytest');
  expect(report).toMatchObject({
    complete: false,
    tests: [{ wholeFile: true, failure: expect.stringContaining('missing') }],
  });
});

test('no tests give a report with no tests', async () => {
  expect((await project({}).run('pytest')).report).toEqual({ runners: ['pytest'], tests: [], complete: true });
});

test("behind make and a PYTHONPATH of its own, a failure's command runs it alone", async () => {
  const { run, ranBy } = project({
    Makefile: 'test:\n\tPYTHONPATH=src pytest -m "not slow" tests\n',
    'src/shop.py': '',
    'tests/test_a.py': `import pytest, shop
@pytest.mark.parametrize("s", [${JSON.stringify(`${NASTY}::`)}, "plain"])
def test_s(s): assert 0`,
  });
  const { test } = await run('make test');
  expect(await ranBy(test('pwned'))).toEqual([test('pwned').name]);
});
