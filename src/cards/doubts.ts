import { hashOfLine } from '../gate/edits.ts';
import { hashOfTest } from '../gate/test-files/edited-tests.ts';
import type { Loop } from '../loop/loop.ts';
import type { Worker } from '../loop/worker.ts';
import type { LoopState } from '../state/state.ts';
import type { DoubtSubject } from '../state/verdict.ts';
import { sourceOf } from '../syntax/source.ts';
import { readTests } from '../syntax/tests.ts';
import { changedPaths, resolveCommit } from '../system/git.ts';
import type { Move } from './moves.ts';
import { record } from './moves.ts';

async function stillHolds({ workspace }: Worker, tip: string, { path, line, test }: DoubtSubject): Promise<boolean> {
  if (!line && !test) return true;
  const source = sourceOf(path, await workspace.fileAt(tip, path));
  if (line) return source.text.split('\n').some((each) => hashOfLine(each) === line);
  return !(await readTests(path, source.text)).tests.some((each) => hashOfTest(each) === test);
}

/** Drops each doubt whose line is gone from the branch, whose test is back, or whose files are as they were. */
export async function planGoneDoubts(loop: Loop, worker: Worker, tip: string): Promise<Move[]> {
  const moves: Move[] = [];
  const { doubtSubjects, cards } = loop.ledger.read();
  const open = new Set(Object.values(cards).flatMap(({ doubts }) => doubts));
  for (const [doubt, { base, about }] of Object.entries(doubtSubjects)) {
    if (!open.has(doubt) || about.length === 0 || !(await resolveCommit(loop.root, base))) continue;
    const changed = await changedPaths(loop.root, base, tip);
    let holds = false;
    for (const subject of about) holds ||= changed.has(subject.path) && (await stillHolds(worker, tip, subject));
    if (!holds) moves.push(record({ type: 'doubt-gone', doubt }));
  }
  return moves;
}

/** The doubts that wait, and are only about changed snapshots. */
export function snapshotDoubts({
  cards,
  doubtSubjects,
}: LoopState): { doubt: string; card: number; paths: string[] }[] {
  return Object.entries(cards).flatMap(([card, { doubts }]) =>
    doubts.flatMap((doubt) => {
      const { about = [] } = doubtSubjects[doubt] ?? {};
      const paths = about.map(({ path }) => path);
      return about.length > 0 && about.every(({ snapshot }) => snapshot) ? { doubt, card: Number(card), paths } : [];
    }),
  );
}
