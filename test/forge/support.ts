import { execFileSync } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { makeLoop } from '../support/loop.ts';
import { until, writeFiles } from '../support/repo.ts';
import { fakeGitHub, TOKEN } from './github.ts';

/** Where .ci/install-forge puts its programs. */
export const TOOLS = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'goal-loop-tests/forge/bin');

export const GH = { current: join(TOOLS, 'gh'), "Debian's": '/usr/bin/gh' };

export const passes = (name = 'test') => ({ name, result: 'SUCCESS' });

/** The loop `x` in a clone of acme/app, which git takes for a bare repository and gh for the stand-in. */
export async function loopOnGitHub({
  gh = GH.current,
  files = {},
  flags = ['--dod', 'test -f done'],
  grace = '1s',
} = {}) {
  const moreEnv = { GH_TOKEN: TOKEN, GH_TELEMETRY: 'false', DO_NOT_TRACK: '1' };
  const repo = await makeLoop({ 'a.txt': 'a\n', ...files }, flags, { moreEnv });
  const [bare, other, socket] = ['app.git', 'other', 'github.sock'].map((name) => join(repo.outside, name));
  repo.git('init', '-q', '--bare', bare);
  repo.git('remote', 'add', 'origin', 'https://github.com/acme/app.git');
  repo.git('config', '--global', `url.${bare}.insteadOf`, 'https://github.com/acme/app.git');
  repo.git('push', '-qu', 'origin', 'main');
  repo.git('clone', '-q', bare, other);
  writeFiles(repo.home, { '.config/gh/config.yml': `version: "1"\nhttp_unix_socket: ${socket}\n` });
  symlinkSync(gh, join(repo.bin, 'gh'));
  repo.set(`pr_grace: ${grace}`);
  const hub = await fakeGitHub(bare, socket);
  hub.checks = () => [passes()];
  const startPr = (script, ...more) => repo.start(['run', '--pr', ...repo.agent(script), ...more]);
  return {
    ...{ ...repo, hub, startPr },
    runPr: (script, ...more) => startPr(script, ...more).result,
    /** The loop's branch on the remote, if it is there. */
    pushed: () => hub.git('for-each-ref', '--format=%(objectname)', 'refs/heads/goal-loop/x'),
    tip: () => repo.git('rev-parse', 'goal-loop/x'),
    /** Commits and pushes as a colleague would. */
    colleague(branch, changed) {
      const git = (...args) =>
        execFileSync('git', args, { cwd: other, env: repo.env, encoding: 'utf8', stdio: 'pipe' }).trim();
      git('fetch', '-q');
      git('checkout', '-q', '--detach', git('branch', '-r', '--list', `origin/${branch}`) || 'origin/main');
      writeFiles(other, changed);
      git('add', '-A');
      git('commit', '-qm', 'Theirs');
      git('push', '-q', 'origin', `HEAD:refs/heads/${branch}`);
      return git('rev-parse', 'HEAD');
    },
  };
}

/** Waits until a run has printed these words, and fails where it ends first. */
export function printed({ seen, child }, words) {
  return until(() => {
    if (child.exitCode !== null) throw new Error(`It ended before "${words}":\n${seen.output}`);
    return seen.output.includes(words);
  }, words);
}
