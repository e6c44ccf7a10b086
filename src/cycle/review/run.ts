import { join } from 'node:path';
import type { TurnResult } from '../../agents/agent.ts';
import type { AgentChoice } from '../../anchor/settings.ts';
import { tagValue } from '../../cards/terms.ts';
import type { AtTip } from '../../landing/tip.ts';
import type { Review } from '../../ledger/entries.ts';
import { settingsOf } from '../../ledger/state.ts';
import { inThrowawayCopy } from '../../loop/other-versions.ts';
import { sandboxOf } from '../../loop/sandbox.ts';
import { InfraError, Interrupted } from '../../system/errors.ts';
import { isAncestor, tryGit } from '../../system/git.ts';
import { endProcessTree, MARKS, newMark } from '../../system/process-tree.ts';
import { tidyAfterChecks } from '../byproducts.ts';
import { readFindings } from '../report.ts';
import { type ReviewSubject, reviewBrief } from './brief.ts';

type Answer = Pick<Review, 'findings' | 'problem' | 'spend'>;

async function callAgent(
  tip: AtTip,
  agent: AgentChoice,
  brief: string,
  budgetUsd: number | undefined,
): Promise<TurnResult> {
  const { loop, worker, status } = tip;
  const state = loop.ledger.read();
  await tidyAfterChecks(tip);
  worker.onCheck?.('the diff, with the reviewer');
  return inThrowawayCopy(loop, worker, status.head, async ({ env, ...place }) => {
    const { root } = place;
    const mark = newMark();
    try {
      return await worker.executor.runAgent(agent, place, {
        ...{ brief, budgetUsd, sandbox: sandboxOf(loop, root), timeoutMs: settingsOf(state).cycleTimeoutMs },
        cwd: join(root, state.pin.settings.dir),
        // No cycle has the number 0. It keeps the hooks quiet, and the person's commands from the reviewer.
        env: { ...env, GOAL_LOOP_CYCLE: '0', [MARKS]: [process.env[MARKS], mark].filter(Boolean).join(':') },
        signal: worker.signal ?? new AbortController().signal,
        logFile: join(loop.anchor, 'logs', 'review.log'),
      });
    } finally {
      await endProcessTree({ mark });
    }
  });
}

/** An outage or a broken reply is a problem to note, and never a verdict. */
async function ask(tip: AtTip, agent: AgentChoice, subject: ReviewSubject): Promise<Answer> {
  const state = tip.loop.ledger.read();
  const { maxCost } = settingsOf(state);
  const left = maxCost ? maxCost - (state.run?.costUsd ?? 0) : undefined;
  if (left !== undefined && left <= 0) return { findings: [], problem: 'the limit on cost is spent.' };
  try {
    const { reply, failure, usage: spend } = await callAgent(tip, agent, await reviewBrief(tip.loop, subject), left);
    if (failure?.kind === 'aborted') {
      tip.loop.ledger.append({ type: 'withdrawn', cycle: 0, spend });
      throw new Interrupted();
    }
    const findings = failure ? undefined : readFindings(reply);
    const problem =
      failure?.message ?? 'the reply does not end with {"findings": […]}. See logs/review.log in the anchor.';
    return findings ? { findings, spend } : { findings: [], problem, spend };
  } catch (error) {
    if (!(error instanceof InfraError)) throw error;
    return { findings: [], problem: error.message };
  }
}

/** Where the loop's own work begins: after a `sync`, that is the commit that was merged in. */
async function startOfWork({ loop, status }: AtTip): Promise<string> {
  const { from = 'HEAD', base = status.head } = loop.ledger.read().branch ?? {};
  const shared = (await tryGit(loop.root, ['merge-base', '--end-of-options', from, status.head])).stdout.trim();
  return shared && shared !== status.head && (await isAncestor(loop.root, base, shared)) ? shared : base;
}

/** Has a fresh agent read the whole diff, or the steps since the last review, and records what it found. */
export async function runReviewer(tip: AtTip, final: boolean): Promise<void> {
  const { loop, worker, status } = tip;
  const { pin, review: last, reviewRounds, lastCard } = loop.ledger.read();
  const reviewer = worker.reviewerFor?.(pin.settings);
  const commit = status.head;
  const card = loop.board.list().cards.find(({ id }) => id === lastCard);
  const since = !final && last && (await isAncestor(loop.root, last.commit, commit)) && last.commit;
  const subject = { base: since || (await startOfWork(tip)), commit, final, card: final ? undefined : card };
  const round = 1 + Math.max(final ? reviewRounds : 0, Number((card && tagValue(card, 'round')) ?? 0) || 0);
  const answer = reviewer
    ? await ask(tip, reviewer.agent, subject)
    : { findings: [], problem: 'no agent CLI is installed.' };
  loop.ledger.append({ type: 'reviewed', commit, final, round, ...answer });
}
