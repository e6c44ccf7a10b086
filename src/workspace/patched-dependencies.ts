import { appendFileSync, mkdirSync, rmSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { inWorkerStore } from '../state/store.ts';
import { readIfPresent, statIfPresent, writeAtomic } from '../system/files.ts';
import { runProcess } from '../system/process.ts';

const INSTALLED = /(^|\/)(node_modules|\.?venv)\/$/;
const NPM_PACKAGE = /^.*node_modules\/(@[^/]+\/)?[^/]+\//;
const SEARCH_MS = 20_000;

const checkTimesFile = (store: string): string => inWorkerStore(store, 'checkTimes');

/** A check may rewrite an installed package itself, as `vue-demi-switch` does. The time tells that from an agent's edit. */
export async function notingTime<T>(store: string, checks: () => Promise<T>): Promise<T> {
  const from = Date.now();
  try {
    return await checks();
  } finally {
    mkdirSync(store, { recursive: true });
    appendFileSync(checkTimesFile(store), `${from} ${Date.now()}\n`);
  }
}

export function forgetCheckTimes(store: string): void {
  rmSync(checkTimesFile(store), { force: true });
}

function wasDuringChecks(store: string): (time: number) => boolean {
  const spans = (readIfPresent(checkTimesFile(store)) ?? '').split('\n').map((line) => line.split(' ').map(Number));
  return (time) => spans.some(([from = 0, to = 0]) => from < time && time <= to);
}

/** An install writes a package whole, with its manifest. */
function editedByHand(written: string[]): string[] {
  const all = new Set(written);
  const pipRan = written.some((path) => path.endsWith('.dist-info/RECORD'));
  return written.filter((path) => {
    if (path.endsWith('.py')) return !pipRan && path.includes('/site-packages/');
    const folder = NPM_PACKAGE.exec(path)?.[0];
    // Folders that start with a dot hold the caches of tools.
    return folder && !/\/\.[^/]*\/$/.test(folder) && /\.[cm]?js$/.test(path) && !all.has(`${folder}package.json`);
  });
}

/** Code of installed packages that was edited after `since`, and not by a check. `ignored` lists what git ignores. */
export async function patchedDependencies(
  root: string,
  ignored: string[],
  since: Date,
  store: string,
): Promise<string[]> {
  const folders = ignored.filter((path) => INSTALLED.test(path)).map((path) => `./${path.slice(0, -1)}`);
  if (folders.length === 0) return [];
  const mark = inWorkerStore(store, 'stepBegun');
  writeAtomic(mark, '');
  utimesSync(mark, since, since);
  const args = [...folders, '-type', 'f', '-newer', mark];
  const { stdout, ending } = await runProcess('find', args, { cwd: root, timeoutMs: SEARCH_MS });
  const edited = ending === 'exited' ? editedByHand(stdout.split('\n').map((path) => path.slice(2))) : [];
  const isChecks = wasDuringChecks(store);
  return edited.filter((path) => !isChecks(statIfPresent(join(root, path))?.mtimeMs ?? 0));
}
