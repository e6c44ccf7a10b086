import { withoutComments } from '../../syntax/comments.ts';
import { listSome } from '../../system/text.ts';
import { doubt, has, type Rule } from '../findings.ts';

/** A larger step is not one that only touches comments; reading all its old files would cost a process each. */
const MOST_FILES = 30;

/** A step that takes markers away and changes no code. */
export const deletedMarker: Rule = async ({ frozen, changes, inGit, oldFile, newFile }, earlier) => {
  if (has(earlier, 'doubt') || !inGit || changes.length > MOST_FILES || changes.some(({ kind }) => kind !== 'modified'))
    return [];
  const markers = (text: string): number =>
    frozen.discovery.markers.reduce((sum, word) => sum + text.split(word).length - 1, 0);
  const code = (path: string, text: string): string | undefined => withoutComments(path, text)?.replace(/\s+/g, '');
  const cleared: string[] = [];
  for (const { path } of changes) {
    const now = newFile(path)?.toString() ?? '';
    const codeNow = code(path, now);
    if (codeNow === undefined) return [];
    const old = (await oldFile(path))?.toString() ?? '';
    if (code(path, old) !== codeNow) return [];
    if (markers(now) < markers(old)) cleared.push(path);
  }
  return cleared.length > 0 ? [doubt('doubt.marker', { files: listSome(cleared) })] : [];
};
