import { join } from 'node:path';
import { realPath } from '../anchor/locate.ts';
import { readCache, statIfPresent, writeAtomic } from '../system/files.ts';
import { workspacesFolder } from '../workspace/copy/places.ts';
import type { Loop } from './loop.ts';

/** Where the loop last ran. The record moves with the repository, and is copied with it. */
interface Whereabouts {
  checkout: string;
  store: string;
  /** Holds its workspaces. */
  folder: string;
}

const recordFile = ({ store }: Loop): string => join(store, 'workspaces.json');

export function recordWhereabouts(loop: Loop): void {
  const record: Whereabouts = {
    checkout: loop.root,
    store: loop.store,
    folder: workspacesFolder(loop.root, loop.project),
  };
  writeAtomic(recordFile(loop), JSON.stringify(record));
}

export function lastWhereabouts(loop: Loop): Whereabouts | undefined {
  return readCache<Whereabouts>(recordFile(loop));
}

/** Whether the loop's files were copied from a repository that is still there. Its runner and workspaces are not this one's. */
export function isCopyOfAnother(loop: Loop): boolean {
  const { store } = lastWhereabouts(loop) ?? {};
  return store !== undefined && statIfPresent(store) !== undefined && realPath(store) !== realPath(loop.store);
}
