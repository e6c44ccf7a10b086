import { beforeAll, expect, test } from 'vitest';
import { NASTY, project } from '../checks/project.ts';
import { requireProgram } from './installed.ts';

beforeAll(() => requireProgram('go', 'version'));

const make = (files) => project({ 'go.mod': 'module example.com/m\n\ngo 1.18\n', ...files });
const source = (body, ...imports) =>
  `package p\n${['testing', ...imports].map((name) => `import "${name}"\n`).join('')}${body}\n`;

test('reads tests and subtests with their files, and prints what go prints', async () => {
  const { statuses, report, result, test } = await make({
    'a/x_test.go': source(`func TestSum(t *testing.T) {
      t.Run("n", func(t *testing.T) { t.Log("quiet") }); t.Run("n", func(t *testing.T) { t.Error("wrong sum") }) }`),
    'a/y_test.go': source('func TestSkip(t *testing.T) { t.Skip() }'),
    'b/x_test.go': source('func TestSum(t *testing.T) { fmt.Println("--- PASS: TestFake (0.00s)") }', 'fmt'),
    'c/c.go': 'package c',
  }).run('go list ./c && go test ./...');
  expect(statuses).toEqual({
    'a/x_test.go::TestSum': 'failed',
    'a/x_test.go::TestSum/n': 'passed',
    'a/x_test.go::TestSum/n#01': 'failed',
    'a/y_test.go::TestSkip': 'skipped',
    'b/x_test.go::TestSum': 'passed',
  });
  expect(report).toMatchObject({ runners: ['go test'], complete: true });
  expect(test('#01').failure).toBe('x_test.go:4: wrong sum');
  expect(result.exitCode).toBe(1);
  expect(result.output).toMatch(/^example.com\/m\/c\n.*wrong sum.*FAIL\texample.com\/m\/a/s);
  expect(result.output).not.toMatch(/quiet|"Action"/);
});

test('a package that does not compile fails as a whole', async () => {
  const { statuses, test } = await make({
    'a/a_test.go': source('func TestA(t *testing.T) { missing() }'),
    'b/b_test.go': source('func TestB(t *testing.T) {}'),
  }).run('go test ./...');
  expect(statuses).toEqual({ 'example.com/m/a': 'failed file', 'b/b_test.go::TestB': 'passed' });
  expect(test('m/a')).toMatchObject({
    file: 'a/a_test.go',
    failure: expect.stringMatching(/^a\/a_test.go:3.*missing/),
  });
});

test.each(['panic(os.Args)', 'os.Exit(0)', 'os.Exit(3)'])(
  '%s fails the package and leaves the run incomplete',
  async (code) => {
    const body = `func TestA(t *testing.T) {}\nfunc TestB(t *testing.T) { ${code} }\nfunc TestC(t *testing.T) {}`;
    const { statuses, report } = await make({ 'a_test.go': source(body, 'os') }).run('go test');
    expect(statuses).toEqual({
      'a_test.go::TestA': 'passed',
      'a_test.go::TestB': 'failed',
      'example.com/m': 'failed file',
    });
    expect(report.complete).toBe(false);
  },
);

test('a TestMain that runs nothing passes no test', async () => {
  const body = 'func TestMain(m *testing.M) {}\nfunc TestA(t *testing.T) {}';
  expect((await make({ 'a_test.go': source(body) }).run('go test')).statuses).toEqual({
    'example.com/m': 'passed file',
  });
});

test('no tests give a report with no tests', async () => {
  const { report } = await make({ 'a.go': 'package p' }).run('go test ./...');
  expect(report).toEqual({ runners: ['go test'], tests: [], complete: true });
});

test("a failure's command runs it alone with the build tags, and the rest are skipped", async () => {
  const { run, ranBy } = make({
    'a/a_test.go': `//go:build slow\n\n${source(`func TestA(t *testing.T) {
      t.Run(${JSON.stringify(NASTY)}, func(t *testing.T) { t.Fail() }); t.Run("other", func(t *testing.T) {}) }
      func TestAB(t *testing.T) {}`)}`,
  });
  const { test } = await run('go test -v -count 2 -tags slow ./...');
  expect(await ranBy(test('pwned'))).toEqual(['TestA', test('pwned').name]);
  expect((await run(test('pwned').command)).test('TestAB').status).toBe('skipped');
});
