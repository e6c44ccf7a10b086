import { chmodSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ifPresent, readCache, statIfPresent, writeAtomic } from '../system/files.ts';

/** Contents in base64, to use in place of some files. With no content, the file is taken away. */
export type Overlay = { path: string; content?: string | undefined }[];

/** Contents in base64; undefined for a file that is not there. */
interface Swapped {
  path: string;
  own?: string | undefined;
  lent?: string | undefined;
  mode?: number | undefined;
}

function read(file: string): string | undefined {
  return statIfPresent(file)?.isFile() ? ifPresent(() => readFileSync(file, 'base64')) : undefined;
}

function write(file: string, content: string | undefined, mode: number | undefined): void {
  rmSync(file, { force: true });
  if (content === undefined) return;
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, content, 'base64');
  if (mode !== undefined) chmodSync(file, mode);
}

/** Ends a swap, also one that a crash cut short. A file that someone has saved since keeps what they wrote. */
export function swapBack(root: string, journal: string): void {
  if (!statIfPresent(journal)) return;
  for (const { path, own, lent, mode } of readCache<Swapped[]>(journal) ?? []) {
    const now = read(join(root, path));
    if (!now || now === lent) write(join(root, path), own, mode);
  }
  rmSync(journal, { force: true });
}

/** Runs work with other contents in some files. In place, since only there are the dependencies installed. */
export async function withOverlay<T>(
  root: string,
  journal: string,
  overlay: Overlay,
  work: () => Promise<T>,
): Promise<T> {
  const swaps = overlay.map(({ path, content }): Swapped => {
    const file = join(root, path);
    return { path, own: read(file), lent: content, mode: statIfPresent(file)?.mode };
  });
  if (swaps.length === 0) return work();
  writeAtomic(journal, JSON.stringify(swaps));
  try {
    for (const { path, lent, mode } of swaps) write(join(root, path), lent, mode);
    return await work();
  } finally {
    swapBack(root, journal);
  }
}
