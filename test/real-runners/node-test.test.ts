import { expect, test } from 'vitest';
import { project } from '../checks/project.ts';
// What node:test does depends on the version of Node, so its tests run with the other runners' too.
import '../checks/node-test.slow.test.ts';

test.runIf(Number.parseInt(process.versions.node, 10) >= 24)(
  'a test that is expected to fail has not passed',
  async () => {
    const source = `import test from 'node:test';
    test('wrong', { expectFailure: true }, () => { throw new Error(); });
    test('right', { expectFailure: true }, () => {});`;
    const { statuses } = await project({ 'a.test.mjs': source }).run('node --test');
    expect(statuses).toEqual({ 'a.test.mjs::wrong': 'todo', 'a.test.mjs::right': 'failed' });
  },
);
