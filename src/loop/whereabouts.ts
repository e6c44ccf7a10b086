import { join } from 'node:path';
import { realPath } from '../state/locate.ts';
import { isInside } from '../state/paths.ts';
import { stepsInFlight } from '../state/state.ts';
import { inStore } from '../state/store.ts';
import { readCache, statIfPresent, writeAtomic } from '../system/files.ts';
import { findRepository } from '../system/repository.ts';
import { workspacesFolder } from '../workspace/copy/places.ts';
import type { Loop } from './loop.ts';

/** Where the loop last ran. The record moves with the repository, and is copied with it. */
interface Whereabouts {
  checkout: string;
  store: string;
  /** Holds its workspaces. */
  folder: string;
}

const recordFile = ({ store }: { store: string }): string => inStore(store, 'workspaces');

export function recordWhereabouts(loop: Loop): void {
  const record: Whereabouts = {
    checkout: loop.root,
    store: loop.store,
    folder: workspacesFolder(loop.root, loop.project),
  };
  writeAtomic(recordFile(loop), JSON.stringify(record));
}

function lastWhereabouts(loop: Loop): Whereabouts | undefined {
  return readCache<Whereabouts>(recordFile(loop));
}

/** Up to ledger version 3 there was no record, but a linked worktree names its repository. */
function hasStepInOthersWorktree({ ledger, repository }: Loop): boolean {
  return stepsInFlight(ledger.read()).some(({ workspace: { path } }) => {
    const owner = path !== undefined && statIfPresent(join(path, '.git'))?.isFile() && findRepository(path);
    return owner && owner.root === path && repository && realPath(owner.commonDir) !== realPath(repository.commonDir);
  });
}

/** Whether the loop's files were copied from a repository that is still there. Its runner and workspaces are not this one's. */
export function isCopyOfAnother(loop: Loop): boolean {
  const last = lastWhereabouts(loop);
  if (!last) return hasStepInOthersWorktree(loop);
  if (realPath(last.store) === realPath(loop.store)) return false;
  return readCache(recordFile(last)) !== undefined;
}

/** Where the loop's workspaces were left behind, as when its repository has been moved. */
export function formerWhereabouts(loop: Loop): Whereabouts | undefined {
  const last = lastWhereabouts(loop);
  const isElsewhere = last !== undefined && last.folder !== workspacesFolder(loop.root, loop.project);
  return isElsewhere && !isCopyOfAnother(loop) ? last : undefined;
}

/** A path in the ledger may also be that of a workspace of the repository from which this one was copied. */
export function isOwnWorkspace(loop: Loop, path: string): boolean {
  const folders = [workspacesFolder(loop.root, loop.project), formerWhereabouts(loop)?.folder];
  return folders.some((folder) => folder !== undefined && isInside(folder, path));
}
