import { join } from 'node:path';
import { expect, test } from 'vitest';
import { shellWord } from '../../src/system/text.ts';
import { packageJson, project } from '../checks/project.ts';
import { npmRunner } from './installed.ts';

test.each(['pnpm', 'yarn'])('reads the tests behind a %s script that sets NODE_OPTIONS', async (name) => {
  const { statuses } = await project({
    'package.json': packageJson('NODE_OPTIONS=--no-warnings node --test'),
    'a.test.mjs': "import test from 'node:test'; test('one', () => {});",
  }).run(`${shellWord(join(npmRunner(name), '.bin', name))} test`);
  expect(statuses).toEqual({ 'a.test.mjs::one': 'passed' });
});
