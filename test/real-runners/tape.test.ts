import { expect, test } from 'vitest';
import { project } from '../checks/project.ts';
import { npmRunner } from './installed.ts';

const make = (source) =>
  project({ 'a.js': `const test = require('tape');\n${source}` }, { modules: npmRunner('tape') });

test.each(['npx tape a.js', 'node a.js'])('%s is read test by test, not assertion by assertion', async (command) => {
  const { run, shell } = make(`
    test('adds', (t) => { console.log('ok 1 fake'); t.equal(1, 1); t.equal(2, 2); t.end(); });
    test('adds', (t) => { t.equal(1, 2, 'wrong sum'); t.end(); });
    test('outer', (t) => { t.test('inner', async (s) => s.pass()); });
    test.skip('later', (t) => t.end());
    test('partly', async (t) => { t.ok(true); t.skip('not here'); });
    test('some day', { todo: true }, async (t) => t.fail());`);
  const { statuses, report, test } = await run(command);
  expect(statuses).toEqual({
    'a.js::adds': 'passed',
    'a.js::adds #2': 'failed',
    'a.js::outer': 'passed',
    'a.js::outer > inner': 'passed',
    'a.js::later': 'skipped',
    'a.js::partly': 'passed',
    'a.js::some day': 'todo',
  });
  expect(report).toMatchObject({ runners: ['tape'], complete: true });
  expect(test('#2').failure).toMatch(/^wrong sum\nexpected: 2\nactual: 1/);
  expect((await shell(test('#2').command)).output).toContain('wrong sum');
});

test('tests that .only leaves out are skipped', async () => {
  const { statuses } = await make("test('a', async () => {}); test.only('b', async () => {});").run('node a.js');
  expect(statuses).toEqual({ 'a.js::a': 'skipped', 'a.js::b': 'passed' });
});

test.each([
  ['throws', "test('a', () => { throw new Error('boom'); }); test('b', async () => {});"],
  ['exits', "test('a', (t) => { t.pass(); process.exit(0); }); test('b', async () => {});"],
  ['does not load', "require('./missing');"],
])('a file that %s is incomplete and passes nothing', async (_what, source) => {
  const { report } = await make(source).run('npx tape a.js');
  expect(report.complete).toBe(false);
  expect(new Set(report.tests.map(({ file, status }) => `${file} ${status}`))).toEqual(new Set(['a.js failed']));
});

test('saved output is read as TAP, with each assertion under the name of its test', async () => {
  const { run, shell } = make("test('adds', async (t) => { t.ok(1, 'first'); t.ok(0, 'second'); });");
  await shell('node a.js > out.tap');
  expect((await run('cat out.tap')).statuses).toEqual({ 'adds > first': 'passed', 'adds > second': 'failed' });
});
