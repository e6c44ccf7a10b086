import { readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { listIfPresent, statIfPresent } from '../../system/files.ts';
import { findProgram, packagePath } from '../../system/installation.ts';
import { parseJson, shellWord } from '../../system/text.ts';
import type { CheckContext } from '../command.ts';
import type { Invocation } from './runner.ts';

export interface Recording {
  invocation: Invocation;
  entries: unknown[];
}

const SHIMS = ['node', 'go', 'cargo', 'pytest', 'python', 'python3'];
const shimsByPath = new Map<string, string[]>();

/** Only for programs that are there: a script may ask `command -v cargo`. */
function shimsFor(path: string, cwd: string): string[] {
  const key = `${cwd}\0${path}`;
  const shims =
    shimsByPath.get(key) ??
    SHIMS.filter((name) => findProgram(name, cwd, path)).map((name) => packagePath('reporters', 'shims', name));
  shimsByPath.set(key, shims);
  return shims;
}

/** The first runner makes the folder, so a command that starts none costs nothing. */
export function recordingsFolder(): string {
  return join(tmpdir(), `goal-loop-recordings-${crypto.randomUUID()}`);
}

/** The environment in which every known runner, whatever starts it, records its tests in `folder`. */
export function recordingEnv(folder: string, command: string, context: CheckContext): NodeJS.ProcessEnv {
  const given = (name: string): string | undefined => (name in context.env ? context.env : process.env)[name];
  const preload = `--require "${packagePath('reporters', 'preload.cjs').replace(/["\\]/g, '\\$&')}"`;
  const path = given('PATH') ?? '/usr/bin:/bin';
  const shims = shimsFor(path, context.cwd);
  return {
    ...context.env,
    GOAL_LOOP_RECORDINGS: folder,
    GOAL_LOOP_TEST_COMMAND: command,
    GOAL_LOOP_PRELOAD: preload,
    GOAL_LOOP_NODE: process.execPath,
    GOAL_LOOP_NODE_SHIM: shims.find((shim) => shim.endsWith('/node')),
    NODE_OPTIONS: [preload, given('NODE_OPTIONS')].filter(Boolean).join(' '),
    // Inherited where goal-loop itself runs under node:test; `node --test` would then run nothing.
    NODE_TEST_CONTEXT: undefined,
    PYTHONPATH: [given('PYTHONPATH'), packagePath('reporters', 'python')].filter(Boolean).join(':'),
    PATH: [...shims, path].join(':'),
  };
}

const OWN_PYTHONPATH = /^((?:cd (?:\S+|'[^']*') && )?(?:\w+=(?:[^\s'"]*|'[^']*') )*PYTHONPATH=)(?=\S.*pytest)/;

/** `PYTHONPATH=src .venv/bin/pytest` drops the plugin and passes no shim, so the plugin's folder joins the value. */
export function keepingPlugin(command: string): string {
  return command.replace(OWN_PYTHONPATH, (start) => `${start}${shellWord(packagePath('reporters', 'python'))}:`);
}

function parseLines(text: string): unknown[] {
  // A runner that is killed leaves half a line.
  return text.split('\n').flatMap((line) => parseJson(line) ?? []);
}

/** Reads the recordings in the order that their runners started, and removes them. */
export function takeRecordings(folder: string): Recording[] {
  if (!statIfPresent(folder)) return [];
  try {
    return listIfPresent(folder)
      .sort()
      .flatMap((name) => {
        const [invocation, ...entries] = parseLines(readFileSync(join(folder, name), 'utf8'));
        return invocation ? [{ invocation: invocation as Invocation, entries }] : [];
      });
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
