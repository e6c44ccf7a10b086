import { join } from 'node:path';
import { suggestionFiles } from '../anchor/notes.ts';
import { documentsStamp } from '../anchor/stamp.ts';
import { currentWait, holdLength, type Waiting } from '../loop/limits.ts';
import type { Loop } from '../loop/loop.ts';
import { formatDuration } from '../system/duration.ts';
import { shortHash } from '../system/hash.ts';
import { findRepository } from '../system/repository.ts';
import { codeSpan, listSome } from '../system/text.ts';
import { stampOf } from '../workspace/file-stamps.ts';
import type { TreeStatus } from '../workspace/workspace.ts';
import type { Assessment } from './assess.ts';

/** Stands for all that a person may change to wake a hold: the files, the documents, the board, the suggestions. */
export function holdFingerprint(loop: Loop, status: TreeStatus): string {
  const { byproducts } = loop.ledger.read();
  const isOutput = (path: string): boolean =>
    path.endsWith('.log') || byproducts.some((entry) => path.startsWith(entry));
  const files = [...status.files].filter(([path]) => !isOutput(path)).map(([path, { stamp }]) => `${path}:${stamp}`);
  const cards = loop.board.list().cards.map(({ stamp }) => stamp);
  const gitDir = findRepository(loop.root)?.commonDir;
  const tip = gitDir ? stampOf(gitDir, join('refs/heads/goal-loop', loop.project)) : '';
  return shortHash(
    status.head,
    tip,
    status.branch ?? '',
    documentsStamp(loop.anchor),
    ...suggestionFiles(loop.anchor),
    ...files,
    ...cards,
  );
}

export function startHold(loop: Loop, cause: string, assessment: Assessment, status: TreeStatus): Waiting {
  const length = holdLength(loop.ledger.read());
  const red = assessment.criteria.filter(({ passed }) => !passed).map(({ command }) => codeSpan(command));
  const blocked = assessment.cards.filter((card) => card.blocked && card.status === 'todo').map(({ id }) => `${id}`);
  const message = [
    `Holding: ${cause}.`,
    red.length > 0 && `Still red: ${listSome(red)}.`,
    blocked.length > 0 && `Blocked cards: ${listSome(blocked, 8)}.`,
    `Any change of yours wakes the loop; otherwise it tries again in ${formatDuration(length)}.`,
  ]
    .filter(Boolean)
    .join(' ');
  const until = Date.now() + length;
  const state = loop.ledger.append({
    type: 'waiting',
    wait: { kind: 'hold', message, until, fingerprint: holdFingerprint(loop, status) },
  });
  return currentWait(state, 0, Date.now()) ?? { kind: 'wait', why: 'hold', message, until };
}

export function wakeIfChanged(loop: Loop, status: TreeStatus): void {
  const { wait } = loop.ledger.read();
  const changed = wait?.kind === 'hold' && wait.fingerprint !== holdFingerprint(loop, status);
  if (changed || wait?.kind === 'branch') loop.ledger.append({ type: 'woke' });
}

/** The loop never commits on another branch, nor under a person who is looking at its own. */
export function recordBranchWait(loop: Loop, message: string): Waiting {
  if (loop.ledger.read().wait?.kind !== 'branch')
    loop.ledger.append({ type: 'waiting', wait: { kind: 'branch', message } });
  return { kind: 'wait', why: 'branch', message };
}
