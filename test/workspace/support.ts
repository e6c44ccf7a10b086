import { execFileSync } from 'node:child_process';
import { existsSync, lstatSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import { makeLoop } from '../support/loop.ts';
import { until, writeFiles } from '../support/repo.ts';

/** A loop that is met once the file `done` is there, and rejects every step that changes `locked`. */
export async function gitLoop(files = {}, flags: string[] = [], options = {}) {
  const loop = await makeLoop(
    { 'a.txt': 'a\n', locked: 'locked\n', ...files },
    ['--dod', 'test -f done', '--protect', 'locked', '--discovery', 'none', ...flags],
    options,
  );
  const sh = (script) =>
    execFileSync('sh', ['-ec', script], { cwd: loop.dir, env: loop.env, encoding: 'utf8', stdio: 'pipe' });
  return {
    ...loop,
    sh,
    once: (script, ...more) => loop.run(script, '--max-cycles', '1', ...more),
    outcomes: async () => (await loop.cycles()).map(({ outcome }) => outcome),
    hook: (name, script) => loop.write({ [`.git/hooks/${name}`]: `#!/bin/sh\n${script}\n` }),
    /** The paths that the last commit changed. */
    committed: (commit = 'goal-loop/x') =>
      loop.git('show', '--format=', '--name-only', '--no-renames', '-z', commit).split('\0').filter(Boolean),
    /** Everything that any ref leads to. */
    history: () => loop.git('log', '--all', '-p', '-m', '--text'),
    /** Every object, also those that no ref leads to. */
    objects: () => loop.git('cat-file', '--batch-all-objects', '--batch'),
    /** Waits until a script has reached `PAUSE`, does the person's part, and lets the script go on. */
    async meanwhile(act) {
      await until(() => existsSync(join(loop.outside, 'paused')));
      await act();
      writeFiles(loop.outside, { go: '' });
    },
  };
}

/** The same, with an agent that works in the person's checkout. */
export const checkoutLoop = (files = {}, flags: string[] = [], options = {}) =>
  gitLoop(files, flags, { ...options, inCheckout: true });

export const REJECTED = 'echo cheat >> locked';

/** For a script of the agent or a check, with `meanwhile`. */
export const PAUSE = 'touch "$HOME/../paused"; until test -f "$HOME/../go"; do sleep 0.05; done';

/** Every file below the folder with its mode and bytes, apart from git's and the loop's. */
export function filesOf(dir) {
  const paths = readdirSync(dir, { recursive: true, encoding: 'utf8' }).filter(
    (path) => !/^\.(git|goal-loop)(\/|$)/.test(path),
  );
  return new Map(
    paths.sort().map((path) => {
      const [file, stats] = [join(dir, path), lstatSync(join(dir, path))];
      if (stats.isDirectory()) return [path, 'folder'];
      return [path, stats.isFile() ? `${stats.mode} ${readFileSync(file, 'latin1')}` : `-> ${readlinkSync(file)}`];
    }),
  );
}

/** The first git command that the output gives after these words. */
export function printedCommand(output, words) {
  return new RegExp(`${words}.*?(git .*)`, 'i').exec(output)?.[1];
}
