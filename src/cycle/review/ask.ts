import { join } from 'node:path';
import type { AgentFailure, TurnResult } from '../../agents/agent.ts';
import type { AgentChoice } from '../../config/settings.ts';
import type { AgentCall } from '../../loop/call-agent.ts';
import { callAgent } from '../../loop/call-agent.ts';
import { inThrowawayCopy } from '../../loop/other-versions.ts';
import type { CardAnswer, ReviewFinding } from '../../state/review.ts';
import { settingsOf } from '../../state/state.ts';
import { InfraError, Interrupted } from '../../system/errors.ts';
import { endProcessTree, newMark } from '../../system/process-tree.ts';
import { maskSecrets } from '../../system/secrets.ts';
import { renderTemplate } from '../../system/templates.ts';
import { clipStart, fenced } from '../../system/text.ts';
import type { AtTip } from '../landing/tip.ts';
import type { ReviewSubject } from './brief.ts';
import { reviewBrief } from './brief.ts';
import { browserEnv, keepScreenshot } from './browser.ts';
import { readReview } from './reply.ts';

const QUOTED_BYTES = 20_000;

/** With neither findings nor a failure, the reply could not be read. */
export interface Answer {
  reply: string;
  findings?: ReviewFinding[] | undefined;
  cards?: CardAnswer[] | undefined;
  failure?: AgentFailure;
}

/** One call, in a copy that is thrown away. Only the screenshots that its answers name are kept. */
function callReviewer(
  { loop, worker }: AtTip,
  { commit, asked, usesServices, browser }: ReviewSubject,
  call: Pick<AgentCall, 'agent' | 'brief' | 'budgetUsd'>,
  quotable: string,
): Promise<TurnResult & Pick<Answer, 'findings' | 'cards'>> {
  const { dir } = loop.ledger.read().frozen.settings;
  worker.onCheck?.('the diff, with the reviewer');
  return inThrowawayCopy(loop, worker, commit, async (copy) => {
    const mark = newMark();
    const path = { ...worker.env, ...copy.variables(worker.env) }.PATH;
    const result = await callAgent(loop, worker, {
      ...{ ...call, copy, mark, dir, withoutServices: !usesServices },
      // No cycle has the number 0. It keeps the hooks quiet, and the person's commands from the reviewer.
      env: { GOAL_LOOP_CYCLE: '0', ...(browser && browserEnv(copy, browser, path)) },
      signal: worker.signal ?? new AbortController().signal,
      logFile: join(loop.anchor, 'logs', 'review.log'),
    }).finally(() => endProcessTree({ mark }));
    const { findings, cards } = readReview(result.reply, quotable);
    const own = cards?.filter((answer) => asked.some(({ id }) => id === answer.id));
    const kept = own?.map((answer) => ({ ...answer, screenshot: keepScreenshot(loop, copy, dir, answer) }));
    return { ...result, findings, cards: kept };
  });
}

async function ask(tip: AtTip, agent: AgentChoice, subject: ReviewSubject, brief: string, again = ''): Promise<Answer> {
  const state = tip.loop.ledger.read();
  const { maxCost } = settingsOf(state);
  const budgetUsd = maxCost ? maxCost - (state.run?.costUsd ?? 0) : undefined;
  if (budgetUsd !== undefined && budgetUsd <= 0)
    return { reply: '', failure: { kind: 'billing', message: 'The limit on cost is spent.' } };
  try {
    const call = { agent, budgetUsd, brief: `${brief}${again}` };
    const { reply, failure, findings, cards, usage: spend } = await callReviewer(tip, subject, call, brief);
    // No cycle has the number 0, so this only counts what the call cost.
    tip.loop.ledger.append({ type: 'withdrawn', cycle: 0, spend });
    if (failure?.kind === 'aborted') throw new Interrupted();
    // What it found counts even if it then failed, as a linter does. That it found nothing does not.
    if (!failure || findings?.length) return { reply, findings, cards };
    // As with the working agent, one that fails before it has written anything may start on another try.
    const mayNotStart = failure.kind === 'crash' && !spend.outputTokens;
    return { reply, failure: mayNotStart ? { kind: 'start', message: failure.message } : failure };
  } catch (error) {
    if (!(error instanceof InfraError)) throw error;
    return { reply: '', failure: { kind: 'crash', message: error.message } };
  }
}

/**
 * An agent must answer for each card, and say how it knows. A command may give findings alone, and so confirms the cards
 * that none names. A finding that names a card always means that it is not met.
 */
function answersIn({ findings, cards }: Answer, { asked }: ReviewSubject, agent: AgentChoice): CardAnswer[] {
  const isCommand = agent.name === 'command';
  return asked.flatMap(({ id }): CardAnswer[] => {
    const given = cards?.find((answer) => answer.id === id);
    const against = findings?.find(({ card }) => card === id);
    if (against && given?.met !== false) return [{ ...given, id, met: false, evidence: against.title }];
    if (given) return isCommand || given.evidence || !given.met ? [given] : [];
    return isCommand && findings && !cards ? [{ id, met: true, evidence: '' }] : [];
  });
}

/** A reply that cannot be read, or that passes over a card, is shown to the reviewer once more, so that what it found is not lost. */
export async function askReviewer(tip: AtTip, agent: AgentChoice, subject: ReviewSubject): Promise<Answer> {
  const brief = await reviewBrief(tip.loop, subject);
  const first = await ask(tip, agent, subject, brief);
  const cards = answersIn(first, subject, agent);
  const unanswered = subject.asked.filter(({ id }) => !cards.some((answer) => answer.id === id));
  if (first.failure || (first.findings && unanswered.length === 0)) return { ...first, cards };
  const again = renderTemplate('review-again.md', {
    reply: fenced(maskSecrets(clipStart(first.reply, QUOTED_BYTES))),
    unanswered: first.findings && unanswered.map(({ id }) => id).join(', '),
  });
  const second = await ask(tip, agent, subject, brief, `\n${again}`);
  const byId = new Map([...cards, ...answersIn(second, subject, agent)].map((answer) => [answer.id, answer]));
  const findings = [...(first.findings ?? []), ...(second.findings ?? [])];
  const once = [...new Map(findings.map((finding) => [finding.title, finding])).values()];
  return { ...second, findings: (second.findings ?? first.findings) && once, cards: [...byId.values()] };
}
