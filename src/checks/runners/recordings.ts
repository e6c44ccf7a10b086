import { mkdtempSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { listIfPresent } from '../../system/files.ts';
import { findProgram, packagePath } from '../../system/installation.ts';
import { parseJson, shellWord } from '../../system/text.ts';
import type { CheckContext } from '../command.ts';
import type { Choice } from '../test-report.ts';
import { otherLanguagesEnv } from './other-languages.ts';
import type { Invocation } from './runner.ts';

export interface Recording {
  invocation: Invocation;
  entries: unknown[];
}

const SHIMS = ['node', 'go', 'cargo', 'pytest', 'python', 'python3', 'bun', 'pnpm', 'ctest'];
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

export function recordingsFolder(): string {
  return realpathSync(mkdtempSync(join(tmpdir(), 'goal-loop-recordings-')));
}

/** The variables for the runners that can leave tests out. They report paths with their links resolved. */
function selectionEnv(folder: string, root: string, { selection, recordsLoads }: Choice): NodeJS.ProcessEnv {
  const real = realpathSync(root);
  const file = join(folder, 'selection.json');
  const absolute = (paths: string[]): string[] => paths.map((path) => join(real, path));
  if (selection)
    writeFileSync(file, JSON.stringify({ changed: absolute(selection.changed), skip: absolute(selection.skip) }));
  return { GOAL_LOOP_SELECTION: selection && file, GOAL_LOOP_LOADS: recordsLoads ? real : undefined };
}

/** turbo passes NODE_OPTIONS on to its tasks and drops the rest, so the file that this names puts the rest back. */
function writePreload(file: string, variables: NodeJS.ProcessEnv): void {
  const { GOAL_LOOP_SELECTION: _, ...always } = variables;
  const restore = `if (!process.env.GOAL_LOOP_RECORDINGS && process.env.TURBO_HASH && process.env.NODE_OPTIONS?.includes(__dirname)) Object.assign(process.env, ${JSON.stringify(always)});`;
  writeFileSync(file, `${restore}\nrequire(${JSON.stringify(packagePath('reporters', 'preload.cjs'))});\n`);
}

/** The environment in which every known runner, whatever starts it, records its tests in `folder`. */
export function recordingEnv(
  folder: string,
  command: string,
  context: CheckContext,
  choice: Choice,
): NodeJS.ProcessEnv {
  const given = (name: string): string | undefined => (name in context.env ? context.env : process.env)[name];
  const preloadFile = join(folder, 'preload.cjs');
  const preload = `--require "${preloadFile.replace(/["\\]/g, '\\$&')}"`;
  const path = given('PATH') ?? '/usr/bin:/bin';
  const shims = shimsFor(path, context.cwd);
  const ours = {
    ...selectionEnv(folder, context.root, choice),
    GOAL_LOOP_RECORDINGS: folder,
    GOAL_LOOP_TEST_COMMAND: command,
    GOAL_LOOP_PRELOAD: preload,
    GOAL_LOOP_NODE: process.execPath,
    GOAL_LOOP_NODE_SHIM: shims.find((shim) => shim.endsWith('/node')),
  };
  writePreload(preloadFile, ours);
  return {
    ...context.env,
    ...ours,
    NODE_OPTIONS: [preload, given('NODE_OPTIONS')].filter(Boolean).join(' '),
    PYTHONPATH: [given('PYTHONPATH'), packagePath('reporters', 'python')].filter(Boolean).join(':'),
    ...otherLanguagesEnv(folder, command, context.cwd, given),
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

export function recordingFiles(folder: string): string[] {
  return listIfPresent(folder)
    .filter((name) => name.endsWith('.jsonl'))
    .sort()
    .map((name) => join(folder, name));
}

/** In the order that their runners started. */
export function readRecordingsIn(folder: string): Recording[] {
  return recordingFiles(folder).flatMap((file) => {
    const [invocation, ...entries] = parseLines(readFileSync(file, 'utf8'));
    return invocation ? [{ invocation: invocation as Invocation, entries }] : [];
  });
}
