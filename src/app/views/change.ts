import { hashOfLine } from '../../gate/edits.ts';
import { hashOfTest } from '../../gate/test-files/edited-tests.ts';
import type { Loop } from '../../loop/loop.ts';
import type { LoopState } from '../../state/state.ts';
import type { DoubtSubject } from '../../state/verdict.ts';
import { sourceOf } from '../../syntax/source.ts';
import { readTests } from '../../syntax/tests.ts';
import { fileAt } from '../../system/git.ts';
import { type ChangedFile, changedFiles, type DiffLine, fileLines } from './diff.ts';
import type { BranchCommit } from './work.ts';

/** What one commit, or one step that was undone, changes. Each file's lines are asked for apart. */
export interface Change {
  from: string;
  to: string;
  /** Null for a step that is no commit. */
  subject: string | null;
  files: (ChangedFile & { doubts: string[] })[];
}

/** A doubt stands under the line that it is about. */
export type DoubtedLine = DiffLine & { doubts?: string[] };

/** A doubt with no ground is about the files that it names. */
function subjectsOf({ doubtSubjects }: LoopState, doubt: string, path: string): DoubtSubject[] {
  const ground = doubtSubjects[doubt] ?? Object.entries(doubtSubjects).find(([words]) => words.startsWith(doubt))?.[1];
  return ground?.about.filter((subject) => subject.path === path) ?? (doubt.includes(path) ? [{ path }] : []);
}

export async function changeBetween(loop: Loop, from: string, to: string, doubts: string[]): Promise<Change> {
  const state = loop.ledger.read();
  const files = await changedFiles(loop, from, to);
  const about = (path: string): string[] => doubts.filter((doubt) => subjectsOf(state, doubt, path).length > 0);
  return { from, to, subject: null, files: files.map((file) => ({ ...file, doubts: about(file.path) })) };
}

export async function changeOfCommit(loop: Loop, { id, subject }: BranchCommit, doubts: string[]): Promise<Change> {
  const own = doubts.filter((doubt) => !/\(commit \w+\)$/.test(doubt) || doubt.endsWith(`${id.slice(0, 7)})`));
  return { ...(await changeBetween(loop, `${id}^`, id, own)), subject };
}

async function placeOf(
  loop: Loop,
  from: string,
  lines: DiffLine[],
  { path, line, test }: DoubtSubject,
): Promise<DiffLine | undefined> {
  const changed = lines.filter(({ kind }) => kind === 'added' || kind === 'removed');
  if (line) return changed.find(({ kind, text }) => kind === 'added' && hashOfLine(text) === line) ?? changed[0];
  const source = sourceOf(path, test ? await fileAt(loop.root, from, path) : '');
  const old = (await readTests(path, source.text)).tests.find((each) => hashOfTest(each) === test);
  const isInTest = ({ before = 0 }: DiffLine): boolean =>
    Boolean(old && before >= source.lineAt(old.start) && before <= source.lineAt(old.end));
  return changed.findLast(isInTest) ?? changed[0];
}

export async function doubtedLines(
  loop: Loop,
  from: string,
  to: string,
  paths: string[],
  doubts: string[],
): Promise<DoubtedLine[]> {
  const lines: DoubtedLine[] = await fileLines(loop, from, to, paths);
  for (const doubt of doubts) {
    const [subject] = subjectsOf(loop.ledger.read(), doubt, paths[0] ?? '');
    const line: DoubtedLine | undefined = subject && (await placeOf(loop, from, lines, subject));
    if (line) line.doubts = [...(line.doubts ?? []), doubt];
  }
  return lines;
}
