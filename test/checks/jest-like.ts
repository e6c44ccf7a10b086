import { expect, test } from 'vitest';
import { NASTY, packageJson, project } from './project.ts';

/** What vitest, jest and mocha must all do. `command` finds `*.test.js`, with `describe` and `it` as globals. */
export function behavesLikeJest(runner, command, modules, { withSetup, noTests }) {
  const make = (files) => project(files, { modules: modules() });

  test('reads each test behind npm test, and none that a test spawns', async () => {
    const { statuses, report, result, test } = await make({
      'package.json': packageJson(`NODE_OPTIONS=--no-warnings ${command}`),
      'inner.mjs': "import test from 'node:test'; test('inner', () => {});",
      'a.test.js': `describe('sum', () => {
        it('adds', () => { console.log('ok 5 - fake'); require('node:child_process').execSync('node inner.mjs'); });
        it('adds', () => { throw new Error('\\x1b[31mwrong sum\\x1b[0m'); });
        it.skip('later', () => {});
        for (const n of [1, 2]) it('case ' + n, () => {});
      });`,
    }).run('npm test');
    expect(statuses).toEqual({
      'a.test.js::sum > adds': 'passed',
      'a.test.js::sum > adds #2': 'failed',
      'a.test.js::sum > later': 'skipped',
      'a.test.js::sum > case 1': 'passed',
      'a.test.js::sum > case 2': 'passed',
    });
    expect(report).toMatchObject({ runners: [runner], complete: true });
    expect(test('#2').failure).toMatch(/^(Error: )?wrong sum\n.*[ (]a\.test\.js:3/s);
    expect(result).toMatchObject({ exitCode: 1, output: expect.stringContaining('wrong sum') });
  });

  test('tests that .only leaves out are skipped', async () => {
    const source = "it.only('chosen', () => {}); it('other', () => {});";
    const { statuses } = await make({ 'a.test.js': source }).run(`CI= npx ${command}`);
    expect(statuses).toEqual({ 'a.test.js::chosen': 'passed', 'a.test.js::other': 'skipped' });
  });

  test('a file that does not load is a failed whole file', async () => {
    const { statuses, test } = await make({ 'a.test.js': "require('./missing');" }).run(`npx ${command}`);
    expect(statuses).toEqual({ 'a.test.js': 'failed file' });
    expect(test('a.test.js').failure).toMatch(/^.*Cannot find module/);
  });

  test.each([
    ['is killed', "process.kill(process.pid, 'SIGKILL')"],
    ['hangs', "require('node:fs').writeFileSync('hanging', ''); for (;;);"],
  ])('a run that %s is incomplete and fails', async (what, code) => {
    const { run, runUntilHung } = make({ 'a.test.js': `it('ends', () => { ${code} }); it('never', () => {});` });
    const { report, statuses } = await (what === 'hangs' ? runUntilHung : run)(`npx ${command}`);
    expect(report.complete).toBe(false);
    expect(Object.values(statuses)).not.toContain('passed');
    expect(report.tests).toContainEqual(expect.objectContaining({ file: 'a.test.js', status: 'failed' }));
  });

  test('no tests give a report with no tests', async () => {
    const { report } = await make(noTests).run(`npx ${command}`);
    expect(report).toEqual({ runners: [runner], tests: [], complete: true });
  });

  test("a failure's command runs it alone with the project's settings", async () => {
    const { run, ranBy } = make({
      ...withSetup.files,
      'setup.js': 'globalThis.ready = true;',
      'a b.test.js': `ready; describe('s', () => {
        it(${JSON.stringify(NASTY)}, () => { throw new Error('no'); }); it('other', () => {}); });`,
      'b.test.js': "it('elsewhere', () => {});",
    });
    const { test } = await run(`npx ${command} ${withSetup.flags}`);
    expect(await ranBy(test(NASTY))).toEqual([`s > ${NASTY}`]);
  });
}
