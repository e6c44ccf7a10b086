import { execFileSync, spawnSync } from 'node:child_process';
import { cpSync, existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { BROKEN_SUM, FIX_SUM } from '../support/loop.ts';
import { makeRepo, PROJECT_ROOT } from '../support/repo.ts';

/** The project's files as they are now, committed in a repository of their own. */
function freshCheckout() {
  const checkout = makeRepo();
  const listed = execFileSync('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard'], {
    cwd: PROJECT_ROOT,
    encoding: 'utf8',
  });
  for (const file of listed.split('\0').filter((path) => path && existsSync(join(PROJECT_ROOT, path)))) {
    cpSync(join(PROJECT_ROOT, file), checkout.path(file));
  }
  checkout.git('add', '-A');
  checkout.git('commit', '-qm', 'The project');
  return checkout;
}

/** With the machine's npm settings and cache, but nothing of the `npm run` that started the tests. */
function npm(cwd, ...args) {
  const env = Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^npm_(package|lifecycle|config_(local_)?prefix)/.test(name)),
  );
  execFileSync('npm', [...args, '--prefer-offline', '--no-audit'], { cwd, env, stdio: 'pipe' });
}

function expectMainJobToRun(prefix) {
  const repo = makeRepo(BROKEN_SUM);
  const run = (...args) =>
    spawnSync(join(prefix, 'bin/goal-loop'), args, {
      cwd: repo.dir,
      env: { ...repo.env, TMPDIR: repo.outside },
      encoding: 'utf8',
    });
  expect(run('scaffold', '--project', 'x', '--goal', 'Get the tests green').status).toBe(0);
  expect(run('run', '--agent-cmd', FIX_SUM)).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('failing test: adds'),
  });
  expect(run('demo').status).toBe(0);
  expect(run('install', '--agent', 'claude').status).toBe(0);
  expect(repo.has('.claude/skills/goal-loop/SKILL.md')).toBe(true);
}

test("it installs and runs from npm pack's tarball", () => {
  const checkout = freshCheckout();
  const prefix = join(checkout.outside, 'prefix');
  npm(checkout.dir, 'ci');
  npm(checkout.dir, 'pack', '--pack-destination', checkout.outside);
  const tarball = readdirSync(checkout.outside).find((name) => name.endsWith('.tgz'));
  npm(checkout.outside, 'install', '-g', '--prefix', prefix, `./${tarball}`);
  expectMainJobToRun(prefix);
});

test('it installs and runs from a git URL', () => {
  const checkout = freshCheckout();
  const prefix = join(checkout.outside, 'prefix');
  npm(checkout.outside, 'install', '-g', '--prefix', prefix, `git+file://${checkout.dir}`);
  expectMainJobToRun(prefix);
});
