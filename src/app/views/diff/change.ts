import { isFeedback, openDoubts } from '../../../cards/kinds.ts';
import { startOfWork } from '../../../cycle/landing/start-of-work.ts';
import type { Loop } from '../../../loop/loop.ts';
import type { LoopState } from '../../../state/state.ts';
import type { DoubtSubject } from '../../../state/verdict.ts';
import { modeAt } from '../../../system/git.ts';
import type { Feedback } from '../review/feedback.ts';
import { stands } from '../review/feedback.ts';
import type { ReviewFacts } from '../review/review.ts';
import type { BranchCommit } from '../work.ts';
import type { ChangedFile } from './diff.ts';
import { changedFiles, isObjectName } from './diff.ts';
import { filesOfTree, treeOfFiles } from './file-tree.ts';

/** What one commit, one step that was undone, or the whole branch changes. Each file's lines are asked for apart. */
export interface Change {
  from: string;
  to: string;
  /** Null for anything but one commit. */
  subject: string | null;
  files: (ChangedFile & {
    doubts: string[];
    /** The cards of the findings and comments that are about it. */
    feedback: number[];
    /** In a change of the whole branch: the cards that had a part in it. */
    cards?: number[];
  })[];
}

/** What is to be shown beside the code. */
interface Objections {
  doubts: string[];
  objections?: Feedback[];
}

/** A doubt with no ground is about the files that it names. */
export function subjectsOf({ doubtSubjects }: LoopState, doubt: string, path: string): DoubtSubject[] {
  const ground = doubtSubjects[doubt] ?? Object.entries(doubtSubjects).find(([words]) => words.startsWith(doubt))?.[1];
  return ground?.about.filter((subject) => subject.path === path) ?? (doubt.includes(path) ? [{ path }] : []);
}

export async function changeBetween(
  loop: Loop,
  from: string,
  to: string,
  { doubts, objections = [] }: Objections,
): Promise<Change> {
  const state = loop.ledger.read();
  const files = (await changedFiles(loop, from, to)).map((file) => ({
    ...file,
    doubts: doubts.filter((doubt) => subjectsOf(state, doubt, file.path).length > 0),
    feedback: objections.flatMap((each) => (each.file === file.path ? each.card : [])),
  }));
  return { from, to, subject: null, files };
}

export async function changeOfCommit(
  loop: Loop,
  { id, subject }: BranchCommit,
  { doubts, objections }: Objections,
): Promise<Change> {
  const own = doubts.filter((doubt) => !/\(commit \w+\)$/.test(doubt) || doubt.endsWith(`${id.slice(0, 7)})`));
  return { ...(await changeBetween(loop, `${id}^`, id, { doubts: own, objections })), subject };
}

/** The whole branch against where it started. Null where the loop has no branch. */
export async function changeOfBranch(
  loop: Loop,
  { cards, state, work, feedback }: ReviewFacts,
): Promise<Change | null> {
  const { tip } = work;
  if (!tip) return null;
  const doubts = cards.flatMap((card) => (isFeedback(card) ? [] : openDoubts(card, state)));
  const change = await changeBetween(loop, await startOfWork(loop, tip), tip, {
    doubts,
    objections: feedback.filter(stands),
  });
  const cardsByPath = new Map<string | null, number[]>();
  for (const commit of work.commits ?? [])
    for (const path of commit.files) cardsByPath.set(path, [...(cardsByPath.get(path) ?? []), ...commit.cards]);
  const cardsOfFile = ({ path, old_path }: ChangedFile): number[] => [
    ...new Set([old_path, path].flatMap((name) => cardsByPath.get(name) ?? [])),
  ];
  return {
    ...change,
    files: filesOfTree(treeOfFiles(change.files)).map((file) => ({ ...file, cards: cardsOfFile(file) })),
  };
}

/** The file that a finding or a comment is about, as the branch had changed it by then. It need not have. */
export async function subjectOf(loop: Loop, feedback: Feedback): Promise<Change | null> {
  const { card, file: path, commit } = feedback;
  if (!path || !commit || !isObjectName(commit) || !(await modeAt(loop.root, commit, path))) return null;
  const change = await changeBetween(loop, await startOfWork(loop, commit), commit, {
    doubts: [],
    objections: [feedback],
  });
  const unchanged = {
    path,
    old_path: null,
    status: 'unchanged',
    added: 0,
    removed: 0,
    binary: false,
    generated: false,
  } as const;
  const file = change.files.find((each) => each.path === path) ?? { ...unchanged, doubts: [], feedback: [card] };
  return { ...change, files: [file] };
}
