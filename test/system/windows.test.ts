import { expect, test } from 'vitest';
import { makeRepo } from '../support/repo.ts';

test('on Windows itself, a command is refused before it writes anything', async () => {
  const repo = makeRepo({ a: '' });
  repo.write({ '../windows.cjs': "Object.defineProperty(process, 'platform', { value: 'win32' });" });
  const env = { NODE_OPTIONS: `--require "${repo.path('../windows.cjs')}"` };
  const { code, stderr } = await repo.start(['scaffold', '--project', 'x', '--goal', 'g', '--dod', 'true'], { env })
    .result;
  expect([code, repo.git('status', '--porcelain', '--ignored')]).toEqual([2, '']);
  expect(stderr).toContain('WSL');
});
