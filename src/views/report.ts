import { readGoalText } from '../anchor/goal-text.ts';
import { isOpen, redBeforeCards } from '../cards/kinds.ts';
import { rounded } from '../checks/score.ts';
import type { Loop } from '../loop/loop.ts';
import { maskSecrets } from '../system/secrets.ts';
import { clip, codeSpan, count, oneLine } from '../system/text.ts';
import { movedWords } from './branch.ts';
import { dollars } from './event-text.ts';
import { type CycleEvent, eventsOf } from './events.ts';
import { type ReviewItem, reviewItem } from './review.ts';
import { type Status, statusOf } from './status.ts';

export interface RunReport {
  goal: string;
  status: Status;
  /** The cards that were handed off, or have a commit or a doubt. */
  cards: ReviewItem[];
  open: { id: number; title: string; status: string; blocked: string | null }[];
  /** The cards in backlog for tests that failed before the run, and are no part of the goal. */
  red_before: number[];
  cycles: CycleEvent[];
}

const MOST_ROWS = 50;
const GOAL_BYTES = 4000;

export async function reportOf(loop: Loop): Promise<RunReport> {
  const state = loop.ledger.read();
  const { cards } = loop.board.list();
  return {
    goal: maskSecrets(readGoalText(loop.anchor)),
    status: await statusOf(loop),
    cards: cards
      .map((card) => reviewItem(card, state))
      .filter(
        ({ status, doubts, commits }) => status === 'review' || status === 'done' || doubts.length + commits.length > 0,
      ),
    open: cards
      .filter(isOpen)
      .map(({ id, title, status, block_reason }) => ({ id, title, status, blocked: block_reason ?? null })),
    red_before: redBeforeCards(cards, state.pin).map(({ id }) => id),
    cycles: eventsOf(loop.ledger.history()).filter((event) => event.type === 'cycle'),
  };
}

function escaped(words: string): string {
  return words.replace(/[\\`*_[\]<>|&~$#]/g, '\\$&').replace(/[@#](?=\w)/g, '$&<!-- -->');
}

/** Text that a pull request shows as written: no markup but code spans, no mention, no link to an issue. */
function text(words: string, maxBytes = 600): string {
  return oneLine(maskSecrets(words), maxBytes)
    .split(/(?<!`)(`[^`]+`)(?!`)/)
    .map((part, index) => (index % 2 === 1 ? part : escaped(part)))
    .join('');
}

/** Line by line, so that no code span runs on; a line of dashes would make a heading of the one above. */
function quoted(goal: string): string {
  const lines = clip(goal, GOAL_BYTES).trim().split('\n');
  return lines.map((line) => `> ${text(line, GOAL_BYTES).replace(/^[-=][-= ]*$/, '\\$&')}`.trimEnd()).join('\n');
}

function changeRow({ id, title, proof, proven, commits }: ReviewItem): string {
  const where = commits.length > 0 ? ` (${commits.map((commit) => commit.slice(0, 7)).join(', ')})` : '';
  return `- Card ${id}: ${text(title)}${where}\n  - ${proven ? `Proof: ${text(proof)}` : '**Unproven**'}`;
}

function section(title: string, rows: string[]): string[] {
  if (rows.length === 0) return [];
  const more = rows.length > MOST_ROWS ? ['', `And ${rows.length - MOST_ROWS} more.`] : [];
  return [`### ${title}`, '', ...rows.slice(0, MOST_ROWS), ...more, ''];
}

function verdictOf({ met, dod, doubts }: Status): string {
  if (met) return `The Definition of Done passes${doubts > 0 ? `, with ${count(doubts, 'doubt')} to judge` : ''}.`;
  if (dod.length === 0 || dod.some(({ passed, checked }) => checked && !passed))
    return 'The Definition of Done does not pass yet.';
  if (dod.some(({ passed }) => !passed)) return 'The Definition of Done has not been checked on the last commit.';
  return 'The goal is not met: a card is still owed, or the checks have not passed on what is committed.';
}

export function reportMarkdown({ goal, status, cards, open, red_before, cycles }: RunReport): string {
  const figures = [
    `${count(status.cycles, 'cycle')}, ${status.kept} kept`,
    status.cost_usd > 0 && dollars(status.cost_usd),
    status.score && `score ${rounded(status.score.baseline)} → ${rounded(status.score.best)}`,
    status.score?.gain_text && `a gain of ${status.score.gain_text}`,
  ];
  return [
    `## ${text(status.project)}`,
    '',
    quoted(goal),
    '',
    `**${verdictOf(status)}** ${figures.filter(Boolean).join(', ')}.`,
    '',
    ...(status.start_moved ? [text(movedWords(status.start_moved)), ''] : []),
    ...section(
      'Definition of Done',
      status.dod.map(
        ({ command, passed }) => `- [${passed ? 'x' : ' '}] ${codeSpan(oneLine(maskSecrets(command), 600))}`,
      ),
    ),
    ...section(
      'Doubts',
      cards.flatMap(({ id, doubts }) => doubts.map((doubt) => `- Card ${id}: ${text(doubt)}`)),
    ),
    ...section('Changes', cards.map(changeRow)),
    ...section(
      'Steps that the gate refused',
      cycles
        .filter(({ outcome }) => outcome === 'rejected')
        .map(({ cycle, reason }) => `- Cycle ${cycle}: ${text(reason)}`),
    ),
    ...section(
      'Tests that failed before the run, and still do',
      open.filter(({ id }) => red_before.includes(id)).map(({ id, title }) => `- Card ${id}: ${text(title)}`),
    ),
    ...section(
      'Still open',
      open
        .filter(({ id }) => !red_before.includes(id))
        .map(
          ({ id, title, status: column, blocked }) =>
            `- Card ${id}: ${text(title)} (${blocked ? `blocked: ${text(blocked)}` : text(column)})`,
        ),
    ),
  ].join('\n');
}
