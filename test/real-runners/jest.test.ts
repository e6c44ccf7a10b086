import { expect, test } from 'vitest';
import { behavesLikeJest } from '../checks/jest-like.ts';
import { project } from '../checks/project.ts';
import { npmRunner } from './installed.ts';

behavesLikeJest('jest', "jest --config '{}'", () => npmRunner('jest'), {
  withSetup: { flags: '--setupFiles ./setup.js', files: {} },
  noTests: {},
});

test("workers, the config's reporters, todo and test.failing all work", async () => {
  const { statuses, result } = await project(
    {
      'jest.config.js': "module.exports = { reporters: ['./own.js'] };",
      'own.js': "module.exports = class { onRunComplete() { console.log('own reporter'); } };",
      'a.test.js': "it.todo('one'); it.failing('two', () => { throw 1; });",
      'b.test.js': "it.each([1, 1])('n %i', () => {});",
    },
    { modules: npmRunner('jest') },
  ).run('npx jest --maxWorkers=2 --no-cache');
  expect(statuses).toEqual({
    'a.test.js::one': 'todo',
    'a.test.js::two': 'todo',
    'b.test.js::n 1': 'passed',
    'b.test.js::n 1 #2': 'passed',
  });
  expect(result.output).toContain('own reporter');
});

test('process.exit(0) in a test does not pass', async () => {
  const files = { 'package.json': '{}', 'a.test.js': "it('exits', () => process.exit(0));" };
  const { statuses, report } = await project(files, { modules: npmRunner('jest') }).run('npx jest');
  expect(statuses).toEqual({ 'a.test.js': 'failed file' });
  expect(report.complete).toBe(false);
});
