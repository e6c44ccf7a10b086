import { LONGEST_SOURCE } from '../../discovery/comments.ts';
import { shortHash } from '../../system/hash.ts';
import { once, type Submission } from '../submission.ts';
import { isCode } from '../test-files/roles.ts';
import { essence } from '../test-files/text.ts';
import { type Source, sourceOf } from './source.ts';

/** A file of code as the step leaves it. */
export interface SourceEdit extends Source {
  /** The numbers of the lines that the step wrote. A line that it only moved or indented is not among them. */
  added: Set<number>;
  /** The file before the step. */
  old: string;
}

/** Stands for a line, wherever it is and whatever its layout. */
export function hashOfLine(line: string): string {
  return shortHash(essence(line));
}

/** The files of code that the step added or changed. Outside git there is nothing to compare with. */
export const editsOf: (submission: Submission) => Promise<SourceEdit[]> = once(async (submission) => {
  const files: { source: Source; old: string; fresh: [number, string][] }[] = [];
  const removed = new Map<string, number>();
  const use = (counts: Map<string, number>, line: string): boolean => {
    const left = counts.get(line) ?? 0;
    if (left > 0) counts.set(line, left - 1);
    return left > 0;
  };
  for (const { path, kind } of submission.inGit ? submission.changes.filter(({ path }) => isCode(path)) : []) {
    if ((submission.newEntry(path)?.size ?? 0) > LONGEST_SOURCE) continue;
    const old = kind === 'added' ? '' : `${(await submission.oldFile(path)) ?? ''}`;
    const source = sourceOf(path, submission.newFile(path));
    const had = new Map<string, number>();
    for (const line of old.split('\n').map((each) => each.trim())) had.set(line, (had.get(line) ?? 0) + 1);
    const lines = source.text.split('\n').map((line, index): [number, string] => [index + 1, line.trim()]);
    files.push({ source, old, fresh: lines.filter(([, line]) => line !== '' && !use(had, line)) });
    for (const [line, left] of had) removed.set(line, (removed.get(line) ?? 0) + left);
  }
  const doubted = new Set(submission.doubtedLines.map(({ line }) => line));
  // A line with a doubt on it takes that along to its new file.
  const isMoved = (line: string): boolean => use(removed, line) && !doubted.has(hashOfLine(line));
  return files.map(({ source, old, fresh }) => ({
    ...source,
    old,
    added: new Set(fresh.filter(([, line]) => !isMoved(line)).map(([number]) => number)),
  }));
});
