import { join } from 'node:path';
import { errorCode } from '../src/system/errors.ts';
import { readCache, statIfPresent, writeAtomic } from '../src/system/files.ts';

/** Raise it when a cached shape changes, or what a file is read as. */
const FORMAT = 3;
const FOLDER = '.cache';

export function loadCache<T>(boardDir: string, name: string): T | undefined {
  const cache = readCache<{ format: number; content: T }>(join(boardDir, FOLDER, name));
  return cache?.format === FORMAT ? cache.content : undefined;
}

/** A cache only saves time, so a folder that cannot be written is no error. */
export function saveCache(boardDir: string, name: string, content: unknown): void {
  try {
    const ignoreFile = join(boardDir, FOLDER, '.gitignore');
    if (!statIfPresent(ignoreFile)) writeAtomic(ignoreFile, '*\n');
    writeAtomic(join(boardDir, FOLDER, name), JSON.stringify({ format: FORMAT, content }), 0o600);
  } catch (error) {
    if (!errorCode(error)) throw error;
  }
}
