import { utimesSync } from 'node:fs';
import { writeAtomic } from '../system/files.ts';
import { runProcess } from '../system/process.ts';

const INSTALLED = /(^|\/)(node_modules|\.?venv)\/$/;
const NPM_PACKAGE = /^.*node_modules\/(@[^/]+\/)?[^/]+\//;
const SEARCH_MS = 20_000;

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

/** Code of installed packages that was edited after `since`. `ignored` lists what git ignores; `mark` is a scratch file. */
export async function patchedDependencies(
  root: string,
  ignored: string[],
  since: Date,
  mark: string,
): Promise<string[]> {
  const folders = ignored.filter((path) => INSTALLED.test(path)).map((path) => `./${path.slice(0, -1)}`);
  if (folders.length === 0) return [];
  writeAtomic(mark, '');
  utimesSync(mark, since, since);
  const args = [...folders, '-type', 'f', '-newer', mark];
  const { stdout, ending } = await runProcess('find', args, { cwd: root, timeoutMs: SEARCH_MS });
  return ending === 'exited' ? editedByHand(stdout.split('\n').map((path) => path.slice(2))) : [];
}
