import { join } from 'node:path';
import { statIfPresent } from '../system/files.ts';
import { tryGit } from '../system/git.ts';
import type { Loop } from './loop.ts';

const tracked = new Map<string, boolean>();

/** On a file system that ignores case, this keeps a project's own `stop` script from halting the loop too. */
async function isTracked(folder: string): Promise<boolean> {
  if (!tracked.has(folder))
    tracked.set(folder, (await tryGit(folder, ['ls-files', '--', ':(icase)STOP'])).stdout !== '');
  return tracked.get(folder) === true;
}

/** STOP in the anchor, or an untracked one in `dir` or at the top of the person's checkout. */
export async function findStopFile(loop: Loop): Promise<string | undefined> {
  const { anchor, root, repository } = loop;
  for (const folder of new Set([anchor, join(root, loop.ledger.read().frozen.settings.dir), root])) {
    const file = join(folder, 'STOP');
    if (statIfPresent(file)?.isFile() && (folder === anchor || !repository || !(await isTracked(folder)))) return file;
  }
  return undefined;
}
