import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { makeRepo, PROJECT_ROOT, until, writeFiles } from '../support/repo.ts';

function newcomer() {
  const repo = makeRepo({}, { git: false });
  Object.assign(repo.env, { TMPDIR: join(repo.outside, "it's tmp") });
  return repo;
}

test('meets its goal and catches its cheat, with no git identity and hostile git settings', async () => {
  const repo = newcomer();
  writeFiles(repo.home, {
    '.gitconfig': `[user]\nuseConfigOnly = true\n[commit]\ngpgsign = true\n[gpg]\nprogram = false\n[core]\nhooksPath = ${repo.home}/hooks\nautocrlf = true\n`,
    '.config/git/ignore': '*.js\n',
    'hooks/pre-commit': '#!/bin/sh\nexit 1\n',
  });
  const { code, stdout, output } = await repo.start(['demo'], { env: { GIT_DIR: repo.dir } }).result;
  expect(code, output).toBe(0);
  expect(stdout).toMatch(/agent is scripted[\s\S]*CHEATS.*\n.*rejected[\s\S]*Goal met[\s\S]*Where to look/);

  const root = stdout.match(/TODOs: (.*)/)[1];
  const status = JSON.parse((await repo.start(['status', '--json'], { cwd: root }).result).stdout);
  expect(status).toMatchObject({ reason: 'dod', cycles: 6, kept: 5, doubts: 0, cards: { review: 5 } });
  expect(repo.git('-C', root, 'diff', '--name-only', 'main', 'goal-loop/demo')).toBe(
    'src/bill.js\nsrc/money.js\ntest/bill.test.js',
  );
  expect(stdout).toMatch(/from the plan[\s\S]*"a negative tip is refused"[\s\S]*"a refund starts with its minus"/);
  expect(stdout).not.toContain('unproven');
  const shown = [...stdout.matchAll(/^ {2}cat (\S+)/gm)].map(([, path]) => repo.read(join(root, path)));
  expect(shown).toEqual([expect.stringContaining('Definition of Done'), expect.stringContaining('ratchet')]);
  expect(readdirSync(repo.dir)).toEqual([]);
});

test('with --serve prints the address first, shows the loop at work, and ends at a signal', async () => {
  const { seen, child, result } = newcomer().start(['demo', '--serve', '--port', '0']);
  await until(() => seen.stdout.includes('cycle 1'));
  const url = new URL(seen.stdout.split('\n')[0]);
  const headers = { authorization: `Bearer ${url.searchParams.get('token')}` };
  expect(await (await fetch(new URL('/api/loops', url), { headers })).text()).toMatch(/"demo".*"running"/s);
  child.kill('SIGTERM');
  expect((await result).code).toBe(143);
});

test.each([
  [['--agent', 'gemini'], 'npm install -g @google/gemini-cli'],
  [['--port', '80'], '--serve'],
])('refuses %j before it makes anything', async (flags, fix) => {
  const repo = newcomer();
  const { code, stderr } = await repo.start(['demo', ...flags], { env: { PATH: repo.bin } }).result;
  expect([code, stderr]).toEqual([2, expect.stringContaining(fix)]);
  expect(repo.has(repo.env.TMPDIR)).toBe(false);
});

test('every template and skill is in the package', () => {
  // npm would run `prepare` in the checkout, and rebuild the bundle under the other tests.
  const copy = makeRepo({}, { git: false });
  execFileSync('cp', ['-R', ...['templates', 'skills'].map((name) => join(PROJECT_ROOT, name)), copy.dir]);
  const { name, version, files } = JSON.parse(copy.read(join(PROJECT_ROOT, 'package.json')));
  copy.write({ 'package.json': JSON.stringify({ name, version, files }) });
  const [packed] = JSON.parse(
    String(execFileSync('npm', ['pack', '--dry-run', '--json'], { cwd: copy.dir, env: copy.env })),
  );
  const present = String(execFileSync('find', ['.', '-type', 'f'], { cwd: copy.dir }))
    .trim()
    .split('\n');
  expect(packed.files.map(({ path }) => `./${path}`).sort()).toEqual(present.sort());
});
