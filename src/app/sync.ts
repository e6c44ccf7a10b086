import { isOpen } from '../cards/kinds.ts';
import { noteBoardEdits } from '../cards/outside-edits.ts';
import { withVerify } from '../cards/settings.ts';
import { applyManualChange } from '../cycle/landing/manual-change.ts';
import { Conflict } from '../cycle/landing/on-branch.ts';
import { tipOf } from '../cycle/landing/tip.ts';
import type { Loop } from '../loop/loop.ts';
import { completeUnfinished } from '../runner/start/lease.ts';
import { selectorOf } from '../state/locate.ts';
import { Refusal } from '../system/errors.ts';
import { isAncestor, resolveCommit } from '../system/git.ts';
import { phrase } from '../system/templates.ts';
import { codeSpan, listSome } from '../system/text.ts';
import { checkBranch } from './check-branch.ts';
import { type Caller, verifyIsPerson } from './person.ts';
import { statusOf } from './views/status.ts';

export interface Synced {
  from: string;
  /** The merge. Null where there was nothing to merge, or it conflicts. */
  commit: string | null;
  conflicts: string[];
  /** The cards that the merge made or opened again. */
  cards: { id: number; title: string }[];
  /** Whether the checks have run on the branch since. If not, the next cycle runs them. */
  checked: boolean;
  met: boolean;
}

function askForMerge(loop: Loop, from: string, commit: string, files: string[]): void {
  const title = phrase('card.merge.title', { from });
  const words = phrase('card.merge.body', { files: listSome(files.map(codeSpan), 30) });
  const body = withVerify(words, `git merge-base --is-ancestor ${commit} HEAD`);
  const known = loop.board.list().cards.find((card) => card.id === loop.ledger.read().merging?.card && isOpen(card));
  const priority = loop.board.priorities().at(-1);
  const { id } = known
    ? loop.board.update(known.id, () => ({ body, block: null }))
    : loop.board.create({ title, body, priority, status: 'todo' });
  loop.ledger.append({ type: 'merge-asked', card: id, commit });
}

/** Merges a commit into the loop's branch, unless that has it. A conflict becomes a card. `from` names the commit's branch. */
export async function mergeIntoBranch(
  loop: Loop,
  from: string,
  theirs: string,
): Promise<{ commit?: string | undefined; conflicts: string[] }> {
  if (await isAncestor(loop.root, theirs, await tipOf(loop))) return { conflicts: [] };
  try {
    return { commit: await applyManualChange(loop, { kind: 'sync', from, commit: theirs }), conflicts: [] };
  } catch (error) {
    if (!(error instanceof Conflict)) throw error;
    askForMerge(loop, from, theirs, error.files);
    return { conflicts: error.files };
  }
}

/** Merges the starting branch into the loop's. A conflict becomes a card, whose step is the merge; so does each new failure. */
export async function syncLoop(loop: Loop, caller: Caller = 'command'): Promise<Synced> {
  verifyIsPerson(loop, 'Merging the starting branch', caller);
  await completeUnfinished(loop);
  const { branch } = loop.ledger.read();
  if (!branch)
    throw new Refusal(`${loop.project} has no branch yet, so there is nothing to merge into.`, { name: 'start' });
  const { from } = branch;
  const theirs = await resolveCommit(loop.root, `refs/heads/${from}`);
  if (!theirs)
    throw new Refusal(`The loop started from ${from}, which is no branch now. Merge by hand on ${branch.branch}.`, {
      name: 'go-on',
      select: selectorOf(loop),
    });
  const wasOpen = new Set(
    noteBoardEdits(loop)
      .filter(isOpen)
      .map(({ id }) => id),
  );
  wasOpen.delete(loop.ledger.read().merging?.card ?? 0);
  const { commit, conflicts } = await mergeIntoBranch(loop, from, theirs);
  const checked = commit !== undefined && (await checkBranch(loop));
  const cards = loop.board.list().cards.filter((card) => isOpen(card) && !wasOpen.has(card.id));
  const { met } = await statusOf(loop);
  return {
    from,
    commit: commit ?? null,
    conflicts,
    cards: cards.map(({ id, title }) => ({ id, title })),
    checked,
    met,
  };
}
