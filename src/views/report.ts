import { readGoalText } from '../anchor/goal-text.ts';
import { isOpen } from '../cycle/card-kinds.ts';
import type { Loop } from '../cycle/loop.ts';
import { maskSecrets } from '../system/secrets.ts';
import { clip, codeSpan, count, oneLine } from '../system/text.ts';
import { dollars } from './event-text.ts';
import { type CycleEvent, eventsOf } from './events.ts';
import { type ReviewItem, reviewItem } from './review.ts';
import { type Status, statusOf } from './status.ts';

export interface RunReport {
  goal: string;
  status: Status;
  /** The cards that were handed off or have a doubt. */
  cards: ReviewItem[];
  open: { id: number; title: string; status: string; blocked: string | null }[];
  cycles: CycleEvent[];
}

const MOST_ROWS = 50;

export async function reportOf(loop: Loop): Promise<RunReport> {
  const state = loop.ledger.read();
  const { cards } = loop.board.list();
  return {
    goal: maskSecrets(readGoalText(loop.anchor)),
    status: await statusOf(loop),
    cards: cards
      .map((card) => reviewItem(card, state))
      .filter(({ status, doubts }) => status === 'review' || status === 'done' || doubts.length > 0),
    open: cards
      .filter(isOpen)
      .map(({ id, title, status, block_reason }) => ({ id, title, status, blocked: block_reason ?? null })),
    cycles: eventsOf(loop.ledger.history()).filter((event) => event.type === 'cycle'),
  };
}

/** Text that a pull request shows as written: no markup, no mention, no link to an issue. */
function text(words: string): string {
  return oneLine(words, 600)
    .replace(/[\\`*_[\]<>|&~]/g, '\\$&')
    .replace(/[@#](?=\w)/g, '$&<!-- -->');
}

function section(title: string, rows: string[], head: string[] = []): string[] {
  if (rows.length === 0) return [];
  const more = rows.length > MOST_ROWS ? ['', `And ${rows.length - MOST_ROWS} more.`] : [];
  return [`### ${title}`, '', ...head, ...rows.slice(0, MOST_ROWS), ...more, ''];
}

export function reportMarkdown({ goal, status, cards, open, cycles }: RunReport): string {
  const met = status.dod.length > 0 && status.dod.every(({ passed }) => passed);
  const verdict = !met
    ? 'The Definition of Done does not pass yet.'
    : status.doubts > 0
      ? `The Definition of Done passes, with ${count(status.doubts, 'doubt')} to judge.`
      : 'The Definition of Done passes.';
  const figures = [
    `${count(status.cycles, 'cycle')}, ${status.kept} kept`,
    status.cost_usd > 0 && dollars(status.cost_usd),
    status.score && `score ${status.score.baseline} → ${status.score.best}`,
  ];
  return [
    `## ${text(status.project)}`,
    '',
    clip(goal, 4000).replace(/^/gm, '> '),
    '',
    `**${verdict}** ${figures.filter(Boolean).join(', ')}.`,
    '',
    ...section(
      'Definition of Done',
      status.dod.map(({ command, passed }) => `- [${passed ? 'x' : ' '}] ${codeSpan(oneLine(command, 600))}`),
    ),
    ...section(
      'Doubts',
      cards.flatMap(({ id, doubts }) => doubts.map((doubt) => `- Card ${id}: ${text(doubt)}`)),
    ),
    ...section(
      'Changes',
      cards.map(
        ({ id, title, proof, proven, commits }) =>
          `| ${id} | ${text(title)} | ${proven ? text(proof) : 'unproven'} | ${commits.map((commit) => commit.slice(0, 7)).join(' ')} |`,
      ),
      ['| Card | Title | Proof | Commits |', '|---|---|---|---|'],
    ),
    ...section(
      'Steps that the gate refused',
      cycles
        .filter(({ outcome }) => outcome === 'rejected')
        .map(({ cycle, reason }) => `- Cycle ${cycle}: ${text(reason)}`),
    ),
    ...section(
      'Still open',
      open.map(
        ({ id, title, status: column, blocked }) =>
          `- Card ${id}: ${text(title)} (${blocked ? `blocked: ${text(blocked)}` : text(column)})`,
      ),
    ),
  ].join('\n');
}
