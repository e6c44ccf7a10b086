import { join } from 'node:path';
import type { Card } from '../../../board-adapter/index.ts';
import { isClosed } from '../../cards/kinds.ts';
import { findByFingerprint, kindOf } from '../../cards/label.ts';
import type { BoardState, Move } from '../../cards/moves.ts';
import { readBoard, record } from '../../cards/moves.ts';
import { cardForFinding } from '../../cards/new-cards.ts';
import { PROOFS } from '../../cards/proofs.ts';
import { causeIn, excerptOf, hasNewError } from '../../checks/findings/excerpt.ts';
import type { Loop } from '../../loop/loop.ts';
import { saveLog } from '../../loop/loop.ts';
import { shortHash } from '../../system/hash.ts';
import { maskSecrets } from '../../system/secrets.ts';
import { phrase, renderTemplate } from '../../system/templates.ts';
import { codeSpan, fenced, listSome, oneLine, plain } from '../../system/text.ts';
import type { Forge, RemoteCheck } from './forge.ts';
import { labelOfCheck } from './judge-checks.ts';

/* The pull request's failing checks, as cards. Those of one commit share a card, since they most often share a cause. */

const MOST_LOGS_READ = 10;
const MOST_LOGS_SHOWN = 3;
const EXCERPTS_BYTES = 1800;

const unprovenFixes = ({ cards, state }: BoardState): Card[] =>
  cards.filter((card) => kindOf(card) === 'ci' && !isClosed(card) && !state.cards[card.id]?.handOff?.proven);

/** Logs that fail with the same words, as the jobs of a matrix do, are shown once. */
async function logsOf(loop: Loop, forge: Forge, failed: RemoteCheck[]): Promise<object[]> {
  const byCause = new Map<string, { check: RemoteCheck; log: string | undefined }>();
  for (const check of failed.slice(0, MOST_LOGS_READ)) {
    const log = await forge.logOf(check);
    const cause = log ? causeIn(plain(log)) : check.id;
    if (!byCause.has(cause)) byCause.set(cause, { check, log });
  }
  const shown = [...byCause.values()].slice(0, MOST_LOGS_SHOWN);
  return shown.map(({ check, log }) => {
    const output = maskSecrets(plain(log ?? check.summary)).trim();
    return {
      name: codeSpan(oneLine(labelOfCheck(check), 100)),
      file: log && codeSpan(join(loop.anchor, saveLog(loop, `pull-request-${shortHash(labelOfCheck(check))}`, output))),
      url: !log && check.url && codeSpan(oneLine(check.url, 300)),
      excerpt: output && fenced(excerptOf(output, Math.floor(EXCERPTS_BYTES / shown.length))),
    };
  });
}

/** By the ids of two runs: whether the first has an error that the second lacks. A run's log never changes. */
const compared = new Map<string, boolean>();

/** The base's checks, without each failure that is not all of ours: the same check fails here with a new error. */
export async function withoutOtherFailures(
  forge: Forge,
  onBase: RemoteCheck[],
  checks: RemoteCheck[],
): Promise<RemoteCheck[]> {
  const kept: RemoteCheck[] = [];
  for (const theirs of onBase) {
    const ours =
      theirs.state === 'failed' &&
      checks.find((check) => check.state === 'failed' && labelOfCheck(check) === labelOfCheck(theirs));
    const pair = ours ? `${ours.id} ${theirs.id}` : '';
    if (ours && !compared.has(pair)) {
      const [log, basesLog] = [await forge.logOf(ours), await forge.logOf(theirs)];
      compared.set(pair, log !== undefined && basesLog !== undefined && hasNewError(log, basesLog));
    }
    if (!compared.get(pair)) kept.push(theirs);
  }
  return kept;
}

/** None where these failures have their card. After `card_attempts` fixes that did not help, the next failure goes to the person. */
export async function planFailures(loop: Loop, forge: Forge, commit: string, failed: RemoteCheck[]): Promise<Move[]> {
  const board = readBoard(loop);
  const labels = [...new Set(failed.map(labelOfCheck))].sort();
  const fingerprint = shortHash('ci', commit, ...labels);
  if (findByFingerprint(board.cards, fingerprint)) return [];
  const names = labels.map((label) => codeSpan(oneLine(label, 60)));
  const values = { commit: commit.slice(0, 7), checks: listSome(names, 8), logs: await logsOf(loop, forge, failed) };
  const finding = {
    fingerprint,
    title: phrase('card.ci.title', { checks: listSome(names) }),
    body: renderTemplate('findings/ci.md', values).trim(),
  };
  if (unprovenFixes(board).length < board.state.frozen.settings.cardAttempts)
    return [cardForFinding(finding, { kind: 'ci' }, { status: 'todo', priority: 'high' })];
  const doubts = [phrase('doubt.ci', { title: finding.title })];
  return [
    {
      ...cardForFinding(finding, { kind: 'ci' }, { status: 'review' }),
      next: (card) => [record({ type: 'doubted', card, doubts, untilWork: true })],
    },
  ];
}

/** Checks that pass are the proof of the cards that their failures made, and end the doubt that they still fail. */
export function planPassed(board: BoardState): Move[] {
  const { proof, proven } = PROOFS.pullRequest();
  return unprovenFixes(board).flatMap(({ id, title }): Move[] => [
    ...(board.state.cards[id]?.doubtsUntilWork ?? []).map((doubt) =>
      record({ type: 'doubt-gone', doubt, wasConfirmed: true }),
    ),
    { kind: 'note-evidence', id, line: proof, proven },
    record({ type: 'handed-off', card: id, title, proof, proven, persons: false }),
  ]);
}
