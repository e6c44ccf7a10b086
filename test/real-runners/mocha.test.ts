import { expect, test } from 'vitest';
import { behavesLikeJest } from '../checks/jest-like.ts';
import { project } from '../checks/project.ts';
import { npmRunner } from './installed.ts';

const run = (source, flags = '') =>
  project({ 'test/a.js': source }, { modules: npmRunner('mocha') }).run(`npx mocha ${flags}`);

behavesLikeJest('mocha', "mocha '*.test.js'", () => npmRunner('mocha'), {
  withSetup: { flags: '--require ./setup.js -R dot', files: {} },
  noTests: { 'a.test.js': '' },
});

test.each(['before', 'beforeEach'])('tests behind a failed %s hook fail with its error', async (hook) => {
  const { report } = await run(`describe('s', () => {
    ${hook}(() => { throw new Error('no db'); }); it('a', () => {}); it('b', () => {}); });`);
  const failed = { status: 'failed', failure: expect.stringMatching(/^no db/) };
  expect(report.tests.filter(({ wholeFile }) => !wholeFile)).toMatchObject([failed, failed]);
  expect(report.complete).toBe(true);
});

test.each(['', '--parallel --jobs 2'])('a test that passes on a retry counts once with %j', async (flags) => {
  const { statuses, report } = await run(
    "let n = 0; it('a', () => { if (!n++) throw new Error(); });",
    `--retries 1 ${flags}`,
  );
  expect(statuses).toEqual({ 'test/a.js::a': 'passed' });
  expect(report.complete).toBe(true);
});

test('--bail leaves the run incomplete', async () => {
  const { statuses, report } = await run("it('a', () => { throw new Error(); }); it('b', () => {});", '--bail');
  expect(statuses).toEqual({ 'test/a.js::a': 'failed' });
  expect(report.complete).toBe(false);
});
