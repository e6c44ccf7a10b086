import { LONGEST_SOURCE } from '../syntax/comments.ts';
import { type Source, sourceOf } from '../syntax/source.ts';
import { shortHash } from '../system/hash.ts';
import type { Change } from '../workspace/workspace.ts';
import type { Submission } from './submission.ts';
import { isCode } from './test-files/roles.ts';
import { essence } from './test-files/text.ts';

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

/** Past this many, a line that was moved to another file counts as written anew. */
const MOST_REMOVED_LINES = 100_000;

/** The files of code that the step added, changed or deleted. Outside git there is nothing to compare with. */
export function editedCode({ inGit, changes, newEntry }: Submission): Change[] {
  return inGit ? changes.filter(({ path }) => isCode(path) && (newEntry(path)?.size ?? 0) <= LONGEST_SOURCE) : [];
}

/** How often each line occurs, whatever its indent. */
class LineCounts extends Map<string, number> {
  add(line: string, times = 1): void {
    this.set(line, (this.get(line) ?? 0) + times);
  }

  /** Uses one up, and says whether there was one. */
  take(line: string): boolean {
    const left = this.get(line) ?? 0;
    if (left > 0) this.set(line, left - 1);
    return left > 0;
  }
}

/** `fresh` are the lines that only the new file has, with their numbers, and `gone` those that only the old one had. */
async function compare(
  submission: Submission,
  { path, kind }: Change,
): Promise<{ source: Source; old: string; fresh: [number, string][]; gone: LineCounts }> {
  const old = kind === 'added' ? '' : `${(await submission.oldFile(path)) ?? ''}`;
  const source = sourceOf(path, submission.newFile(path));
  const gone = new LineCounts();
  for (const line of old.split('\n')) gone.add(line.trim());
  const lines = source.text.split('\n').map((line, index): [number, string] => [index + 1, line.trim()]);
  return { source, old, gone, fresh: lines.filter(([, line]) => line !== '' && !gone.take(line)) };
}

/** Each file of `editedCode`, one at a time, since together they may be far larger than is worth holding. */
export async function* editsOf(submission: Submission): AsyncGenerator<SourceEdit> {
  const changes = editedCode(submission);
  const removed = new LineCounts();
  for (const change of changes.filter(({ kind }) => kind !== 'added')) {
    if (removed.size > MOST_REMOVED_LINES) break;
    for (const [line, times] of (await compare(submission, change)).gone) if (times > 0) removed.add(line, times);
  }
  const doubted = new Set(submission.doubtedLines.map(({ line }) => line));
  // A line with a doubt on it takes that along to its new file.
  const isMoved = (line: string): boolean => removed.take(line) && !doubted.has(hashOfLine(line));
  for (const change of changes) {
    const { source, old, fresh } = await compare(submission, change);
    yield { ...source, old, added: new Set(fresh.filter(([, line]) => !isMoved(line)).map(([number]) => number)) };
  }
}
