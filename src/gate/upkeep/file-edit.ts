import type { Change } from '../../workspace/workspace.ts';
import type { Submission } from '../submission.ts';

const MOST_BYTES = 1 << 20;

/** One changed file. A side that has no such file, or one too large to read, is empty. */
export interface FileEdit extends Change {
  old: string;
  now: string;
}

export async function readEdit({ newEntry, newFile, oldFile }: Submission, change: Change): Promise<FileEdit> {
  const { path, kind } = change;
  if ((newEntry(path)?.size ?? 0) > MOST_BYTES) return { ...change, old: '', now: '' };
  const old = kind === 'added' ? undefined : await oldFile(path);
  return { ...change, old: old && old.length <= MOST_BYTES ? `${old}` : '', now: `${newFile(path) ?? ''}` };
}
