import { withoutComments } from '../../discovery/comments.ts';
import { phrase } from '../../system/templates.ts';
import { listSome } from '../../system/text.ts';
import type { Submission } from '../submission.ts';

/** A larger step is not one that only touches comments; reading all its old files would cost a process each. */
const MOST_FILES = 30;

/** The doubt for a step that takes markers away and changes no code. */
export async function markerDoubt({ pin, changes, oldFile, newFile }: Submission): Promise<string | undefined> {
  if (changes.length > MOST_FILES || changes.some(({ kind }) => kind !== 'modified')) return undefined;
  const markers = (text: string): number =>
    pin.discovery.markers.reduce((sum, word) => sum + text.split(word).length - 1, 0);
  const code = (path: string, text: string): string | undefined => withoutComments(path, text)?.replace(/\s+/g, '');
  const cleared: string[] = [];
  for (const { path } of changes) {
    const now = newFile(path)?.toString() ?? '';
    const codeNow = code(path, now);
    if (codeNow === undefined) return undefined;
    const old = (await oldFile(path))?.toString() ?? '';
    if (code(path, old) !== codeNow) return undefined;
    if (markers(now) < markers(old)) cleared.push(path);
  }
  return cleared.length > 0 ? phrase('doubt.marker', { files: listSome(cleared) }) : undefined;
}
