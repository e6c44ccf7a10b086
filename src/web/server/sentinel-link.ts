import { lstatSync, readlinkSync, rmSync, symlinkSync } from 'node:fs';
import { basename, dirname, isAbsolute, join } from 'node:path';
import type { Loop } from '../../loop/loop.ts';
import { realPath } from '../../state/locate.ts';
import { Refusal } from '../../system/errors.ts';
import { statIfPresent } from '../../system/files.ts';
import { conflict } from './json.ts';

/*
 * A sentinel somewhere else is a link from the anchor's STOP to it. The link dangles until that file is made, and
 * then STOP is there, for every driver and also once the server has ended.
 */

const stopFile = ({ anchor }: Loop): string => join(anchor, 'STOP');

function isLinked(loop: Loop): boolean {
  return lstatSync(stopFile(loop), { throwIfNoEntry: false })?.isSymbolicLink() ?? false;
}

export function sentinelOf(loop: Loop): string {
  return isLinked(loop) ? readlinkSync(stopFile(loop)) : stopFile(loop);
}

export function verifySentinel(field: string, path: string): void {
  if (path === '') return;
  if (!isAbsolute(path))
    throw new Refusal(`${field} must be an absolute path, or "" for the STOP in the loop's folder.`);
  if (statIfPresent(path)) throw conflict(`${path} is there already, and would stop the loop at once. Remove it.`);
}

/** An empty path goes back to the anchor's own STOP. */
export function setSentinel(loop: Loop, path: string): void {
  const file = stopFile(loop);
  if (isLinked(loop)) rmSync(file);
  if (path === '' || join(realPath(dirname(path)), basename(path)) === file) return;
  if (statIfPresent(file)) throw conflict(`${file} is there, so the loop will not run. Remove it.`);
  symlinkSync(path, file);
}
