import type { Card } from '../../../board-adapter/index.ts';
import type { AgentFailure } from '../../agents/agent.ts';
import { retryTime } from '../../agents/outage.ts';
import { goalCardsOf } from '../../cards/evidence.ts';
import { labelOf } from '../../cards/label.ts';
import type { Loop } from '../../loop/loop.ts';
import { unconfirmedHosts } from '../../loop/loop.ts';
import { isSandboxed } from '../../loop/sandbox.ts';
import type { CardAnswer, ReviewFinding } from '../../state/review.ts';
import { isAncestor } from '../../system/git.ts';
import { phrase } from '../../system/templates.ts';
import { oneLine } from '../../system/text.ts';
import { startOfWork } from '../landing/start-of-work.ts';
import type { AtTip } from '../landing/tip.ts';
import { askReviewer } from './ask.ts';
import type { ReviewSubject } from './brief.ts';
import { findBrowser } from './browser.ts';

const CARDS_IN_ONE_CALL = 25;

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

/** How the reviewer can use the application. A browser runs only on this machine, and outside the sandbox. */
function meansOfUse({ loop, worker }: AtTip, final: boolean): Pick<ReviewSubject, 'usesServices' | 'browser'> {
  const state = loop.ledger.read();
  const usesServices = Boolean(state.frozen.settings.services?.length) && unconfirmedHosts(loop).length === 0;
  const mayBrowse = final && usesServices && worker.executor.isLocal && !isSandboxed(state);
  return { usesServices, browser: mayBrowse ? findBrowser() : undefined };
}

function inParts(cards: Card[]): Card[][] {
  const length = Math.max(1, Math.ceil(cards.length / CARDS_IN_ONE_CALL));
  return Array.from({ length }, (_, part) => cards.slice(part * CARDS_IN_ONE_CALL, (part + 1) * CARDS_IN_ONE_CALL));
}

/** A card that is not met becomes work as any finding does. */
function findingsOnCards(answers: CardAnswer[], findings: ReviewFinding[], cards: Card[]): ReviewFinding[] {
  return answers
    .filter(({ id, met }) => !met && !findings.some(({ card }) => card === id))
    .map(({ id, evidence }) => {
      const title = phrase('review.not-met', { id, title: cards.find((card) => card.id === id)?.title });
      return { title: oneLine(title), body: evidence, card: id };
    });
}

/** Has a fresh agent read the whole diff, or the steps since the last review, and records what it found, or the wait for it. */
export async function runReviewer(tip: AtTip, final: boolean): Promise<void> {
  const { loop, worker, status } = tip;
  const state = loop.ledger.read();
  const { frozen, review: last, reviewRounds, lastCard } = state;
  const reviewer = worker.reviewerFor?.(frozen.settings);
  if (!reviewer) return;
  const commit = status.head;
  const { cards } = loop.board.list();
  const card = cards.find(({ id }) => id === lastCard);
  const required = final ? goalCardsOf(cards, state) : [];
  const since = !final && last && !last.problem && (await isAncestor(loop.root, last.commit, commit)) && last.commit;
  const subject = {
    ...{
      base: since || (await startOfWork(loop, commit)),
      commit,
      final,
      card: final ? undefined : card,
      total: required.length,
    },
    ...meansOfUse(tip, final),
  };
  const round = 1 + Math.max(final ? reviewRounds : 0, (card && labelOf(card).round) ?? 0);
  const findings = new Map<string, ReviewFinding>();
  const answers: CardAnswer[] = [];
  let problem: string | undefined;
  for (const asked of inParts(required)) {
    const answer = await askReviewer(tip, reviewer.agent, { ...subject, asked });
    if (answer.failure && beginWait(loop, answer.failure)) return;
    for (const finding of answer.findings ?? []) findings.set(finding.title, finding);
    answers.push(...(answer.cards ?? []));
    problem = answer.findings ? undefined : (answer.failure?.message ?? phrase('review.unread'));
    if (problem) break;
  }
  const hasPage = frozen.settings.services?.length || state.awaitedServices.length > 0;
  const remark = hasPage && !subject.browser ? ` ${phrase('review.no-browser')}` : '';
  loop.ledger.append({
    ...{ type: 'reviewed', commit, final, round, problem, asked: required.map(({ id }) => id) },
    findings: [...findings.values(), ...findingsOnCards(answers, [...findings.values()], cards)],
    cards: answers.map((answer) => ({ ...answer, evidence: `${answer.evidence}${answer.met ? remark : ''}`.trim() })),
  });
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
