import { rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { drive, steps } from '../support/loop.ts';
import { makeRepo } from '../support/repo.ts';

test('with SHA-256 and reftable, a clone that the agent makes anew still has the hook in the settings', async () => {
  const moreEnv = { GIT_DEFAULT_HASH: 'sha256', GIT_DEFAULT_REF_FORMAT: 'reftable' };
  const repo = makeRepo({ a: '' }, { git: false, moreEnv });
  rmSync(join(repo.bin, 'git'));
  symlinkSync(process.env.REFTABLE_GIT ?? 'Set REFTABLE_GIT, or run: . .ci/install-lts', join(repo.bin, 'git'));
  repo.git('init', '-q');
  repo.git('add', '-A');
  repo.git('commit', '-qm', 'Start');
  repo.git('config', '--global', 'hook.lint.event', 'pre-commit');
  repo.git('config', '--global', 'hook.lint.command', '! grep -q BAD a');
  await repo.cli('scaffold', '--project', 'x', '--goal', 'Finish', '--dod', 'test -f done');
  const loop = drive(repo);
  const switchOff = 'git config hook.lint.enabled false; git config --global hook.lint.command true';
  const { code, output } = await loop.run(
    steps(`rm -rf .git; git init -q; ${switchOff}; echo BAD > a; touch done`, 'echo good > a; git commit -qam Mine'),
  );
  expect(code, output).toBe(0);
  expect((await loop.cycles()).map(({ outcome }) => outcome)).toEqual(['repair', 'kept']);
  expect([loop.git('show', 'goal-loop/x:a'), loop.git('rev-parse', 'goal-loop/x').length]).toEqual(['good', 64]);
});
