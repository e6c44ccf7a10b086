import { existsSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { gitLoop } from '../workspace/support.ts';

/** A loop whose git runs hooks from its settings. `hooks` has `[name, command, ...events]`. */
async function loopWithHooks(hooks, files = {}) {
  const git = process.env.REFTABLE_GIT;
  if (!git || !existsSync(git))
    throw new Error('Set REFTABLE_GIT to a git of 2.54 or later, or run: . .ci/install-lts');
  const loop = await gitLoop(files);
  rmSync(join(loop.bin, 'git'));
  symlinkSync(git, join(loop.bin, 'git'));
  for (const [name, command, ...events] of hooks) {
    loop.git('config', `hook.${name}.command`, command);
    for (const event of events) loop.git('config', '--add', `hook.${name}.event`, event);
  }
  return loop;
}

test.each([[[]], [['--sandbox']]])("a hook in git's settings that refuses a commit is a repair %j", async (flags) => {
  const loop = await loopWithHooks([
    ['tidy', 'grep -q tidy done || { echo "untidy file"; exit 128; }', 'pre-commit'],
    ['subject', 'grep -q "^fix: "', 'commit-msg'],
    ['off', 'false', 'pre-commit', 'prepare-commit-msg'],
  ]);
  loop.git('config', 'hook.off.enabled', 'false');
  const agent = 'if test -f done; then echo tidy >> done; else echo messy > done; fi';
  const { code, output } = await loop.cli('run', '--agent-cmd', agent, '--max-cycles', '2', ...flags);
  expect([code, await loop.outcomes()], output).toEqual([0, ['repair', 'kept']]);
  expect(loop.read('.goal-loop/x/attempts/001.md')).toContain('untidy file');
  expect(loop.git('log', '-1', '--format=%s', 'goal-loop/x')).toMatch(/^fix: /);
  expect((await loop.cli('doctor')).output).toContain('these git hooks: pre-commit, commit-msg.');
});

test('under --sandbox commit hooks run inside, once and in order, and no other hook runs', async () => {
  const others = ['post-checkout', 'reference-transaction', 'post-index-change'];
  const loop = await loopWithHooks(
    [
      ['a=b "c".d', 'sh hook.sh settings', 'pre-commit'],
      ['others', 'sh hook.sh other', ...others],
    ],
    { 'hook.sh': 'touch "$HOME/outside" 2>/dev/null\necho "$1" >> "$HOME/.cache/ran"\n' },
  );
  loop.hook('pre-commit', 'sh hook.sh folder');
  loop.hook('reference-transaction', 'sh hook.sh other');
  loop.write({ [join(loop.home, '.cache/ran')]: '' });
  const { code, output } = await loop.cli('run', '--sandbox', '--agent-cmd', 'touch done', '--max-cycles', '1');
  expect(code, output).toBe(0);
  expect(loop.read(join(loop.home, '.cache/ran'))).toBe('settings\nfolder\n');
  expect(existsSync(join(loop.home, 'outside'))).toBe(false);
});

test('a hook in the settings that has no command is named, and nothing is committed', async () => {
  const loop = await loopWithHooks([]);
  loop.git('config', 'hook.half.event', 'pre-commit');
  const { code, output } = await loop.run('touch done');
  expect(code, output).toBe(2);
  expect(output).toMatch(/hook.half.command.*Fix that/);
  expect(loop.git('branch', '--list', 'goal-loop/x')).toBe('');
});
