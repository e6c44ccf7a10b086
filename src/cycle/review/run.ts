import { join } from 'node:path';
import type { AgentFailure, TurnResult } from '../../agents/agent.ts';
import { retryTime } from '../../agents/outage.ts';
import { labelOf } from '../../cards/label.ts';
import type { AgentChoice } from '../../config/settings.ts';
import { callAgent } from '../../loop/call-agent.ts';
import type { Loop } from '../../loop/loop.ts';
import { inThrowawayCopy } from '../../loop/other-versions.ts';
import type { ReviewFinding } from '../../state/entries.ts';
import { settingsOf } from '../../state/state.ts';
import { InfraError, Interrupted } from '../../system/errors.ts';
import { isAncestor, tryGit } from '../../system/git.ts';
import { endProcessTree, newMark } from '../../system/process-tree.ts';
import { maskSecrets } from '../../system/secrets.ts';
import { renderTemplate } from '../../system/templates.ts';
import { clipStart, fenced } from '../../system/text.ts';
import type { AtTip } from '../landing/tip.ts';
import { type ReviewSubject, reviewBrief } from './brief.ts';
import { readFindings } from './reply.ts';

const QUOTED_BYTES = 20_000;

/** With neither findings nor a failure, the reply could not be read. */
interface Answer {
  reply: string;
  findings?: ReviewFinding[] | undefined;
  failure?: AgentFailure;
}

async function callReviewer(
  tip: AtTip,
  agent: AgentChoice,
  brief: string,
  budgetUsd: number | undefined,
): Promise<TurnResult> {
  const { loop, worker, status } = tip;
  const state = loop.ledger.read();
  worker.onCheck?.('the diff, with the reviewer');
  return inThrowawayCopy(loop, worker, status.head, (copy) => {
    const mark = newMark();
    return callAgent(loop, worker, {
      ...{ agent, brief, budgetUsd, copy, mark, dir: state.frozen.settings.dir },
      // No cycle has the number 0. It keeps the hooks quiet, and the person's commands from the reviewer.
      env: { GOAL_LOOP_CYCLE: '0' },
      signal: worker.signal ?? new AbortController().signal,
      logFile: join(loop.anchor, 'logs', 'review.log'),
    }).finally(() => endProcessTree({ mark }));
  });
}

async function ask(tip: AtTip, agent: AgentChoice, brief: string, again = ''): Promise<Answer> {
  const state = tip.loop.ledger.read();
  const { maxCost } = settingsOf(state);
  const left = maxCost ? maxCost - (state.run?.costUsd ?? 0) : undefined;
  if (left !== undefined && left <= 0)
    return { reply: '', failure: { kind: 'billing', message: 'The limit on cost is spent.' } };
  try {
    const { reply, failure, usage: spend } = await callReviewer(tip, agent, `${brief}${again}`, left);
    // No cycle has the number 0, so this only counts what the call cost.
    tip.loop.ledger.append({ type: 'withdrawn', cycle: 0, spend });
    if (failure?.kind === 'aborted') throw new Interrupted();
    const findings = readFindings(reply, brief);
    // What it found counts even if it then failed, as a linter does. That it found nothing does not.
    if (!failure || findings?.length) return { reply, findings };
    // As with the working agent, one that fails before it has written anything may start on another try.
    const mayNotStart = failure.kind === 'crash' && !spend.outputTokens;
    return { reply, failure: mayNotStart ? { kind: 'start', message: failure.message } : failure };
  } catch (error) {
    if (!(error instanceof InfraError)) throw error;
    return { reply: '', failure: { kind: 'crash', message: error.message } };
  }
}

/** A reply that cannot be read is shown to the reviewer once more, so that what it found is not lost. */
async function askUntilRead(tip: AtTip, agent: AgentChoice, subject: ReviewSubject): Promise<Answer> {
  const brief = await reviewBrief(tip.loop, subject);
  const first = await ask(tip, agent, brief);
  if (first.findings || first.failure) return first;
  const reply = fenced(maskSecrets(clipStart(first.reply, QUOTED_BYTES)));
  return ask(tip, agent, brief, `\n${renderTemplate('review-again.md', { reply })}`);
}

/** Records the wait for an outage that may pass. False where it will not. */
function beginWait({ ledger }: Loop, failure: AgentFailure): boolean {
  const { reviewersFaults = [] } = ledger.read();
  const until = retryTime(failure, reviewersFaults.filter((kind) => kind === failure.kind).length, Date.now());
  if (until === undefined) return false;
  const kind = failure.kind === 'limit' ? 'limit' : 'backoff';
  const message = `The reviewer is to be asked again. ${failure.message}`;
  ledger.append({ type: 'waiting', wait: { kind, message, until, reviewersFault: failure.kind } });
  return true;
}

/** Where the loop's own work begins: after a `sync`, that is the commit that was merged in. */
async function startOfWork({ loop, status }: AtTip): Promise<string> {
  const { from = 'HEAD', base = status.head } = loop.ledger.read().branch ?? {};
  const shared = (await tryGit(loop.root, ['merge-base', '--end-of-options', from, status.head])).stdout.trim();
  return shared && shared !== status.head && (await isAncestor(loop.root, base, shared)) ? shared : base;
}

/** Has a fresh agent read the whole diff, or the steps since the last review, and records what it found, or the wait for it. */
export async function runReviewer(tip: AtTip, final: boolean): Promise<void> {
  const { loop, worker, status } = tip;
  const { frozen, review: last, reviewRounds, lastCard } = loop.ledger.read();
  const reviewer = worker.reviewerFor?.(frozen.settings);
  if (!reviewer) return;
  const commit = status.head;
  const card = loop.board.list().cards.find(({ id }) => id === lastCard);
  const since = !final && last && !last.problem && (await isAncestor(loop.root, last.commit, commit)) && last.commit;
  const subject = { base: since || (await startOfWork(tip)), commit, final, card: final ? undefined : card };
  const round = 1 + Math.max(final ? reviewRounds : 0, (card && labelOf(card).round) ?? 0);
  const { findings, failure } = await askUntilRead(tip, reviewer.agent, subject);
  if (failure && beginWait(loop, failure)) return;
  const unread =
    'Asked twice, the reviewer gave no {"findings": […]} that can be read. See logs/review.log in the loop\'s folder.';
  const problem = findings ? undefined : (failure?.message ?? unread);
  loop.ledger.append({ type: 'reviewed', commit, final, round, findings: findings ?? [], problem });
}

/** The steps since the last review wait for the reviewer. */
export interface StepReview {
  kind: 'review';
  tip: AtTip;
}

/** Called with no lock held, so other workers go on meanwhile. One that has nothing else to do waits for the same review. */
export function reviewSteps({ tip }: StepReview): Promise<void> {
  const { cache } = tip.worker;
  cache.stepReview ??= runReviewer(tip, false).finally(() => {
    cache.stepReview = undefined;
  });
  return cache.stepReview;
}
