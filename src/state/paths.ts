import { isAbsolute, relative } from 'node:path';
import { findRepository, type Repository } from '../system/repository.ts';
import { storeOf } from './store.ts';

export const HOME_FOLDER = '.goal-loop';
/** Where `finish` moves a loop's folder. */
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
  /** goal-loop's private files for this loop. */
  store: string;
}

export function pathsOf(place: LoopPlace): LoopPaths {
  const repository = findRepository(place.root);
  const store = storeOf(repository, place);
  return { ...place, repository, store };
}

export function isInside(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way !== '..' && !way.startsWith('../') && !isAbsolute(way);
}
