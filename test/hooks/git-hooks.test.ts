import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { makeChats } from './chat.ts';

async function withRemote() {
  const loop = await makeChats();
  loop.git('init', '-q', '--bare', '../remote.git');
  loop.git('remote', 'add', 'origin', '../remote.git');
  return loop;
}

test('during a cycle only the tree that verify passed can be committed, and nothing pushed', async () => {
  const { cli, git, write, outcomes } = await withRemote();
  await cli('install', '--git-hooks');
  await cli('next');
  write({ 'a.txt': 'one\n' });
  expect(() => git('commit', '-am', 'One')).toThrow(/has not passed this tree/);
  await cli('verify');
  write({ 'a.txt': 'two\n' });
  expect(() => git('commit', '-am', 'Two')).toThrow(/not the tree/);
  write({ 'a.txt': 'one\n' });
  git('commit', '-am', 'One');
  expect(() => git('push', 'origin', 'HEAD')).toThrow(/nothing is pushed/);

  write({ done: '' });
  await cli('done');
  expect(await outcomes()).toEqual(['kept']);
  git('commit', '--allow-empty', '-m', 'Mine');
  git('push', 'origin', 'HEAD');
  expect(git('-C', '../remote.git', 'log', '-1', '--format=%s', 'goal-loop/x')).toBe('Mine');
});

test('hooks in core.hooksPath keep their name, input and verdict, and uninstall gives them back', async () => {
  const { cli, git, write, read, path } = await withRemote();
  const hooks = {
    '.hooks/pre-push': '#!/bin/sh\nset -eu\n{ basename "$0"; echo "$1"; cat; } > ../pushed\n',
    '.hooks/pre-commit': "#!/usr/bin/env node\nconsole.error('Mine says no');\nprocess.exit(1);\n",
  };
  write(hooks);
  git('config', 'core.hooksPath', '.hooks');
  await cli('install', '--git-hooks');
  expect((await cli('install', '--git-hooks')).stdout).not.toMatch(/created|updated/);

  expect(() => git('commit', '--allow-empty', '-m', 'x')).toThrow(/Mine says no/);
  git('push', 'origin', 'main');
  expect(read('../pushed')).toMatch(/^pre-push\norigin\nrefs\/heads\/main /);
  await cli('next');
  expect(() => git('commit', '--allow-empty', '-m', 'x')).toThrow(/Cycle 1 of x is open/);
  await cli('stop');

  await cli('uninstall');
  expect(readdirSync(path('.hooks')).sort()).toEqual(['pre-commit', 'pre-push']);
  for (const [file, text] of Object.entries(hooks)) expect(read(file)).toBe(text);
});

test('where goal-loop has gone, the hooks let git through', async () => {
  const { cli, git, write } = await makeChats();
  await cli('install', '--git-hooks');
  write({ '.git/goal-loop/.install/goal-loop': '#!/bin/sh\nexit 127\n' });
  expect(git('commit', '--allow-empty', '-m', 'Mine')).toContain('Mine');
});
