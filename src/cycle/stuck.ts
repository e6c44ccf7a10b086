import { documentsStamp } from '../config/documents.ts';
import { suggestionFiles } from '../config/notes.ts';
import { currentWait, stuckWaitMs, type Waiting } from '../loop/limits.ts';
import type { Loop } from '../loop/loop.ts';
import { inStore } from '../state/store.ts';
import { formatDuration } from '../system/duration.ts';
import { readCache, writeAtomic } from '../system/files.ts';
import { shortHash } from '../system/hash.ts';
import { maskSecrets } from '../system/secrets.ts';
import { codeSpan, listSome } from '../system/text.ts';
import { coveredBy } from '../workspace/file-stamps.ts';
import { isToolState } from '../workspace/loop-files.ts';
import type { TreeStatus } from '../workspace/workspace.ts';
import type { Assessment } from './look.ts';

/** Stands for the uncommitted files that a person may have saved. */
export function stampOfFiles(loop: Loop, status: TreeStatus): string {
  const isCheckArtifact = coveredBy(loop.ledger.read().checkArtifacts);
  const files = [...status.files]
    .filter(
      ([path, { kind }]) =>
        !path.endsWith('.log') && !isCheckArtifact(path) && !(kind === 'added' && isToolState(path)),
    )
    .map(([path, { stamp }]) => `${path}:${stamp}`);
  return shortHash(JSON.stringify(files));
}

/** Stands for all that a person may change to wake a stuck loop: the files, the documents, the board, the suggestions. */
export function stuckFingerprint(loop: Loop, status: TreeStatus): string {
  const cards = loop.board.list().cards.map(({ stamp }) => stamp);
  const parts = [
    status.head,
    status.branch ?? '',
    documentsStamp(loop.anchor),
    suggestionFiles(loop.anchor),
    stampOfFiles(loop, status),
    cards,
  ];
  return shortHash(JSON.stringify(parts));
}

const excusedFile = ({ store }: Loop): string => inStore(store, 'excusedChanges');

/** Keeps the loop asleep over the files as its own checks have left them. */
export function excuseChanges(loop: Loop, status: TreeStatus): void {
  writeAtomic(excusedFile(loop), JSON.stringify([loop.ledger.read().wait?.until, stuckFingerprint(loop, status)]));
}

export function hasChangedSinceStuck(loop: Loop, status: TreeStatus): boolean {
  const { wait } = loop.ledger.read();
  const [until, excused] = readCache<[number, string]>(excusedFile(loop)) ?? [];
  return stuckFingerprint(loop, status) !== (until === wait?.until ? excused : wait?.fingerprint);
}

export function waitWhileStuck(loop: Loop, cause: string, assessment: Assessment, status: TreeStatus): Waiting {
  const length = stuckWaitMs(loop.ledger.read());
  const red = assessment.criteria.filter(({ passed }) => !passed).map(({ command }) => codeSpan(command));
  const blocked = assessment.cards.filter((card) => card.blocked && card.status === 'todo').map(({ id }) => `${id}`);
  const message = [
    `Stuck: ${cause}.`,
    red.length > 0 && `Still failing: ${listSome(red)}.`,
    blocked.length > 0 &&
      (blocked.length > 1 ? `Cards ${listSome(blocked, 8)} are blocked.` : `Card ${blocked[0]} is blocked.`),
    `The loop goes on when you change ${loop.ledger.read().run?.workspace === 'private' ? 'its branch' : 'a file'}, a card or the goal, or else in ${formatDuration(length)}.`,
  ]
    .filter(Boolean)
    .join(' ');
  const until = Date.now() + length;
  const state = loop.ledger.append({
    type: 'waiting',
    wait: { kind: 'hold', message, until, fingerprint: stuckFingerprint(loop, status) },
  });
  return currentWait(state, 0, Date.now()) ?? { kind: 'wait', why: 'hold', message, until };
}

export function wakeIfChanged(loop: Loop, status: TreeStatus): void {
  const { wait } = loop.ledger.read();
  const changed = wait?.kind === 'hold' && hasChangedSinceStuck(loop, status);
  if (changed || wait?.kind === 'branch') loop.ledger.append({ type: 'woke' });
}

/** The loop never commits on another branch, nor under a person who is looking at its own. */
export function recordBranchWait(loop: Loop, message: string): Waiting {
  const { wait } = loop.ledger.read();
  if (wait?.kind !== 'branch' || wait.message !== maskSecrets(message))
    loop.ledger.append({ type: 'waiting', wait: { kind: 'branch', message } });
  return { kind: 'wait', why: 'branch', message };
}
