import { awaitsNewStep, isOpen, isParked, isPlanned, redBeforeCards } from '../../../cards/kinds.ts';
import { kindOf } from '../../../cards/label.ts';
import { readGoalText } from '../../../config/documents.ts';
import { contextFile, readContexts } from '../../../config/notes.ts';
import { subjectFor } from '../../../cycle/landing/commit-message.ts';
import type { Loop } from '../../../loop/loop.ts';
import type { Review } from '../../../state/review.ts';
import { maskSecrets } from '../../../system/secrets.ts';
import { oneLine } from '../../../system/text.ts';
import { type CycleEvent, eventsOf } from '../events.ts';
import type { Feedback } from '../review/feedback.ts';
import { type ReviewItem, refusedSteps, reviewFacts, reviewItem } from '../review/review.ts';
import { type Status, shownSettings, statusOf } from '../status.ts';

export interface RunReport {
  title: string;
  goal: string;
  status: Status;
  /** The commits that stand on the branch, oldest first. `card` is null for a commit of no card, such as your own. */
  commits: { id: string; subject: string; card: number | null; cards: number[]; adopted: boolean }[];
  /** The cards that were handed off, or have a commit or a doubt. */
  cards: (ReviewItem & { planned: boolean })[];
  /** `sent_back` is the note, which may be empty, of a card that was sent back and is not finished again. */
  open: { id: number; title: string; status: string; blocked: string | null; sent_back: string | null }[];
  /** The cards in backlog for tests that failed before the run, and are no part of the goal. */
  red_before: number[];
  /** The cards in backlog for markers, which no step is asked to work on. */
  markers: number[];
  /** The reviewer's findings, and comments, that the person closed with nothing changed. */
  dismissed: Feedback[];
  /** What the accepted proposal says that the goal asks. `card` is the key of the card that covers it. */
  requirements: { text: string; card: string | null; left_out: string | null }[];
  /** The words beside each criterion, by its command. */
  labels: Record<string, string>;
  /** The reviewer's last word, where it was about the branch as it is. */
  reviewer: Pick<Review, 'findings' | 'problem'> | null;
  refused: { cycle: number; reason: string }[];
  cycles: CycleEvent[];
}

const TITLE_BYTES = 100;

/** The goal's heading or first sentence. A goal that only points to a plan has that plan's heading, if it has one. */
function titleOf(goal: string, { anchor, project }: Loop): string {
  const plan = readContexts(anchor).find(
    ({ file }) => file === contextFile(goal.match(/^Finish every task of the plan in (.+)\.$/)?.[1] ?? ''),
  );
  const first =
    plan?.text.match(/^# +(.+)/m)?.[1] ?? goal.split('\n').find((line) => /[\p{L}\p{N}]/u.test(line)) ?? project;
  return oneLine(first.replace(/^#+ */, '').replace(/(?<=\w\w)[.:](\s+\p{Lu}.*|\s*)$/u, ''), TITLE_BYTES);
}

export async function reportOf(loop: Loop): Promise<RunReport> {
  const [facts, status] = await Promise.all([reviewFacts(loop), statusOf(loop)]);
  const { state, cards, work, feedback } = facts;
  const history = loop.ledger.history();
  const goal = maskSecrets(readGoalText(loop.anchor));
  const { review } = state;
  return {
    title: titleOf(goal, loop),
    goal,
    status,
    commits: (work.commits ?? []).map(({ id, subject, files, cards: ids, isAdopted }) => ({
      ...{ id, card: ids[0] ?? null, cards: ids, adopted: isAdopted },
      subject: maskSecrets(subjectFor(subject, files)),
    })),
    cards: cards
      .map((card) => ({ ...reviewItem(card, facts), planned: isPlanned(card) }))
      .filter(
        ({ status, doubts, commits }) => status === 'review' || status === 'done' || doubts.length + commits.length > 0,
      ),
    open: cards.filter(isOpen).map((card) => ({
      ...{ id: card.id, title: card.title, status: card.status, blocked: card.block_reason ?? null },
      sent_back: state.cards[card.id]?.sentBack?.note ?? (awaitsNewStep(card, state) ? '' : null),
    })),
    red_before: redBeforeCards(cards, state.frozen).map(({ id }) => id),
    markers: cards.flatMap((card) => (kindOf(card) === 'todo' && isParked(card, state.frozen) ? card.id : [])),
    dismissed: feedback.filter((each) => each.state === 'dismissed'),
    requirements: state.requirements.map(({ text, card, leftOut }) => ({
      text,
      card: card ?? null,
      left_out: leftOut ?? null,
    })),
    labels: Object.fromEntries(
      (await shownSettings(loop, state)).frozen.criteria.map(({ command, label }) => [maskSecrets(command), label]),
    ),
    reviewer:
      review?.final && review.commit === work.tip ? { findings: review.findings, problem: review.problem } : null,
    refused: refusedSteps(history, work),
    cycles: eventsOf(history).filter((event) => event.type === 'cycle'),
  };
}
