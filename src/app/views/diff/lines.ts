import { hashOfLine } from '../../../gate/edits.ts';
import { hashOfTest } from '../../../gate/test-files/edited-tests.ts';
import type { Loop } from '../../../loop/loop.ts';
import type { DoubtSubject } from '../../../state/verdict.ts';
import { sourceOf } from '../../../syntax/source.ts';
import { readTests } from '../../../syntax/tests.ts';
import { fileAt } from '../../../system/git.ts';
import { maskEachLine } from '../../../system/secrets.ts';
import type { Feedback } from '../review/feedback.ts';
import { workOf } from '../work.ts';
import { removersOfLines, writersOfLines } from './authors.ts';
import { subjectsOf } from './change.ts';
import type { DiffLine } from './diff.ts';
import { fileLines, isObjectName } from './diff.ts';

/** A line of a diff, with what stands under it. */
export interface ShownLine extends DiffLine {
  doubts?: string[];
  feedback?: Feedback[];
  /** The cards of the commit that wrote it, or took it out. */
  cards?: number[];
}

/** One file of a change. `paths` are its name, and its old one where it was moved. */
export interface LinesWanted {
  from: string;
  to: string;
  paths: string[];
  doubts?: string[] | undefined;
  feedback?: number[] | undefined;
  with_cards?: boolean | undefined;
}

const LINES_AROUND = 6;

const isChanged = ({ kind }: DiffLine): boolean => kind === 'added' || kind === 'removed';

async function lineOfDoubt(
  loop: Loop,
  from: string,
  lines: DiffLine[],
  { path, line, test }: DoubtSubject,
): Promise<DiffLine | undefined> {
  const changed = lines.filter(isChanged);
  if (line) return changed.find(({ kind, text }) => kind === 'added' && hashOfLine(text) === line) ?? changed[0];
  const source = sourceOf(path, test ? await fileAt(loop.root, from, path) : '');
  const old = (await readTests(path, source.text)).tests.find((each) => hashOfTest(each) === test);
  const isInTest = ({ before = 0 }: DiffLine): boolean =>
    Boolean(old && before >= source.lineAt(old.start) && before <= source.lineAt(old.end));
  return changed.findLast(isInTest) ?? changed[0];
}

async function linesAt(root: string, commit: string, path: string): Promise<DiffLine[]> {
  const texts = `${(await fileAt(root, commit, path)) ?? ''}`.replace(/\n$/, '').split('\n');
  return texts.map((text, index) => ({ kind: 'same', text, after: index + 1 }));
}

/** The line is known by its text, since other commits may have moved it. Where the hunks do not reach it, it is added to them. */
async function lineOfFeedback(
  { root }: Loop,
  { to, paths: [path = ''] }: LinesWanted,
  lines: DiffLine[],
  { commit, file, line }: Feedback,
): Promise<DiffLine | undefined> {
  const text =
    commit && file && line && isObjectName(commit)
      ? (await linesAt(root, commit, file))[line - 1]?.text.trimEnd()
      : undefined;
  const distance = (each: DiffLine): number => Math.abs((each.after ?? each.before ?? 0) - (line ?? 0));
  const nearest = (among: DiffLine[]): DiffLine | undefined =>
    among.filter((each) => each.text.trimEnd() === text).sort((a, b) => distance(a) - distance(b))[0];
  const whole = await linesAt(root, to, path);
  const removed = lines.filter(({ kind }) => kind === 'removed');
  const found = nearest(commit === to ? whole : [...whole, ...removed]) ?? lines.find(isChanged) ?? whole[0];
  if (!found || lines.includes(found)) return found;
  const { after = 1 } = found;
  const shown = lines.find((each) => each.after === after);
  if (shown) return shown;
  lines.push(
    { kind: 'note', text: `Around line ${after}` },
    ...whole.slice(Math.max(0, after - 1 - LINES_AROUND), after + LINES_AROUND),
  );
  return found;
}

async function markCards(loop: Loop, { from, to, paths }: LinesWanted, lines: ShownLine[]): Promise<void> {
  const { commits = [] } = await workOf(loop);
  const touching = commits.filter(({ files }) => paths.some((path) => files.includes(path)));
  const cardsByCommit = new Map(touching.map(({ id, cards }) => [id, cards]));
  const writers = await writersOfLines(loop.root, from, to, paths[0] ?? '');
  const hasRemoved = lines.some(({ kind }) => kind === 'removed');
  const removers = hasRemoved ? await removersOfLines(loop.root, from, to, paths) : undefined;
  let commit: string | undefined;
  for (const line of lines.filter(isChanged)) {
    const candidates = line.kind === 'added' ? [writers.get(line.after ?? 0)] : (removers?.get(line.text) ?? []);
    // Several commits may have taken out a line such as a closing brace. It goes with the line above it.
    if (!candidates.includes(commit)) commit = candidates.find((each) => cardsByCommit.has(each ?? ''));
    line.cards = cardsByCommit.get(commit ?? '') ?? [];
  }
}

/** One file's hunks. `all` is the feedback that there is, of which the wanted is put beside its code. */
export async function shownLines(loop: Loop, wanted: LinesWanted, all: Feedback[]): Promise<ShownLine[]> {
  const { from, to, paths, doubts = [], feedback = [], with_cards } = wanted;
  const lines: ShownLine[] = await fileLines(loop, from, to, paths);
  if (with_cards) await markCards(loop, wanted, lines);
  for (const doubt of doubts) {
    const [subject] = subjectsOf(loop.ledger.read(), doubt, paths[0] ?? '');
    const line: ShownLine | undefined = subject && (await lineOfDoubt(loop, from, lines, subject));
    if (line) line.doubts = [...(line.doubts ?? []), doubt];
  }
  for (const each of all.filter(({ card }) => feedback.includes(card))) {
    const line: ShownLine | undefined = await lineOfFeedback(loop, wanted, lines, each);
    if (line) line.feedback = [...(line.feedback ?? []), each];
  }
  const masked = maskEachLine(lines.map(({ text }) => text));
  return lines.map((line, index) => ({ ...line, text: masked[index] ?? '' }));
}
