import { isAbsolute, join, relative } from 'node:path';
import { findRepository, type Repository } from '../system/repository.ts';

export const HOME_FOLDER = '.goal-loop';
/** Where `finish` moves a loop, in .goal-loop/ and among the stores. */
export const ARCHIVE_FOLDER = '.archive';
export const LEDGER_FILE = 'ledger.jsonl';

export interface LoopPlace {
  project: string;
  anchor: string;
  /** The top of the person's checkout, or the project's folder outside git. */
  root: string;
}

export interface LoopPaths extends LoopPlace {
  repository: Repository | undefined;
  /** goal-loop's private files for this loop. In git's own folder, where `git clean` does not reach. */
  store: string;
}

export function storesFolder(repository: Repository): string {
  return join(repository.commonDir, 'goal-loop');
}

export function pathsOf(place: LoopPlace): LoopPaths {
  const repository = findRepository(place.root);
  const store = repository ? join(storesFolder(repository), place.project) : join(place.anchor, '.state');
  return { ...place, repository, store };
}

export function isInside(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way !== '..' && !way.startsWith('../') && !isAbsolute(way);
}
