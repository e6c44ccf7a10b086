import { rounded } from '../../checks/score.ts';
import { howToGetBack } from '../../git/saves/saves.ts';
import { pauseAdvice } from '../../loop/limits.ts';
import type { Stamped, StopReason } from '../../state/entries.ts';
import { incompleteWords, unreadableWords } from '../../state/entries.ts';
import type { Review } from '../../state/review.ts';
import type { OpenCycle } from '../../state/subjects/cycles.ts';
import type { Outcome, Verdict } from '../../state/verdict.ts';
import type { Message, Shown } from '../../system/messages.ts';
import { shown } from '../../system/messages.ts';
import { count, listSome, oneLine } from '../../system/text.ts';
import { gainWords } from './gain.ts';

export interface CycleEvent {
  type: 'cycle';
  at: string;
  cycle: number;
  card: number | null;
  title: string;
  outcome: Outcome;
  reason: string;
  commit: string | null;
  /** The ref that holds the step, where it was undone. */
  saved: string | null;
  files: string[];
  doubts: string[];
  notes: string[];
  score: number | null;
  cost_usd: number | null;
  input_tokens: number | null;
  output_tokens: number | null;
}

/** What `log --json` prints. The ledger's own lines are private. */
export type LoopEvent =
  | CycleEvent
  | ({ at: string } & (
      | { type: 'start'; driver: 'runner' | 'chat'; agent: string | null }
      | { type: 'open'; cycle: number; worker: number; card: number | null; title: string }
      | { type: 'check'; after_cycle: number; passed: number; criteria: number; failing_tests: number | null }
      | {
          type: 'card';
          card: number;
          action: 'review' | 'reopened' | 'blocked' | 'approved' | 'sent-back' | 'doubt';
          message: string;
        }
      | ({ type: 'wait'; why: string; until: string | null } & Shown)
      | ({ type: 'note' } & Shown)
      | ({ type: 'end'; reason: StopReason | null } & Shown)
    ));

export function isoTime(ms: number | undefined): string | null {
  return ms === undefined ? null : new Date(ms).toISOString();
}

function reviewWords({ problem, findings, cards = [] }: Review): string {
  if (problem) return `The work was not reviewed: ${problem}`;
  const titles = findings.map(({ title }) => oneLine(title, 100));
  return titles.length > 0
    ? `The reviewer found: ${listSome(titles)}`
    : `The reviewer found nothing missing${cards.length > 0 ? `, and confirms ${count(cards.length, 'card')}` : ''}.`;
}

function noteOf(entry: Stamped): Message | undefined {
  if (entry.type === 'noticed') return entry.message;
  if (entry.type === 'unreadable') return unreadableWords(entry.line);
  if (entry.type === 'sources-read' && entry.problem) return `Discovery cannot look: ${entry.problem}`;
  if (entry.type === 'doubt-gone') return `The branch no longer has what this doubt was about: ${entry.doubt}`;
  if (entry.type === 'reviewed') return reviewWords(entry);
  if (entry.type === 'full-run' && entry.breaks.length > 0)
    return `The whole suite shows what a selection missed, in ${entry.breaks.map(({ commit }) => `commit ${commit.slice(0, 7)}`).join(' and ')}.`;
  if (entry.type === 'weak-proof') return `Card ${entry.card}'s own command passed before any work, so it is no proof.`;
  if (entry.type === 'continued') return 'Going on.';
  if (entry.type === 'woke') return 'Woken by a change.';
  if (entry.type === 'suggested') return `The suggestion ${entry.file} goes into the next brief.`;
  if (entry.type === 'scored' && entry.standing)
    return `The score is ${rounded(entry.score.value)}: a gain of ${gainWords(entry.standing)}.`;
  if (entry.type === 'scored')
    return `The score is ${rounded(entry.score.value)}, give or take ${rounded(entry.score.noise, 2)}.`;
  if (entry.type === 'stop-asked') return entry.afterCycle ? 'Stopping after this cycle.' : 'Stopping now.';
  if (entry.type === 'adopted') return `Cycle ${entry.cycle} is on the branch as ${entry.commit.slice(0, 7)}.`;
  if (entry.type === 'dropped' && entry.saved)
    return `The pending step was undone. To get it back: ${howToGetBack(entry.saved)}`;
  if (entry.type === 'card-held')
    return {
      problem: `Card ${entry.card}'s proof or tags were edited during a cycle, and the old ones still count.`,
      action: { name: 'revise' },
    };
  if (entry.type === 'edit-held' && entry.difference.length > 0) {
    const problem = `The checks were edited during a cycle, and the earlier ones still count:\n${entry.difference.join('\n')}\n`;
    return { problem, action: { name: 'revise' } };
  }
  return undefined;
}

function cardEvent(
  entry: Stamped,
): Pick<Extract<LoopEvent, { type: 'card' }>, 'card' | 'action' | 'message'> | undefined {
  if (entry.type === 'handed-off')
    return { card: entry.card, action: 'review', message: entry.proven ? entry.proof : `unproven: ${entry.proof}` };
  if (entry.type === 'reopened')
    return { card: entry.card, action: 'reopened', message: entry.why ?? 'its finding is back' };
  if (entry.type === 'blocked') return { card: entry.card, action: 'blocked', message: entry.reason };
  if (entry.type === 'approved') return { card: entry.card, action: 'approved', message: '' };
  if (entry.type === 'sent-back') return { card: entry.card, action: 'sent-back', message: entry.note };
  if (entry.type === 'doubted' && entry.doubts.length > 0)
    return { card: entry.card, action: 'doubt', message: entry.doubts.join(' ') };
  return undefined;
}

/** Turns ledger entries, in their order, into events. */
export class EventReader {
  private readonly cycles = new Map<number, { card?: number | undefined; title: string; verdict?: Verdict }>();

  /** With several workers, the last to finish need not be the last that was opened. Unknown until the reader has seen one, or the ledger's start. */
  private lastFinished: number | undefined;

  /** `open` are the cycles that were opened before the first entry that this reader will see. */
  constructor(open: OpenCycle[] = []) {
    for (const { cycle, cards, title, verdict } of open) this.cycles.set(cycle, { card: cards[0], title, verdict });
  }

  read(entry: Stamped): LoopEvent | undefined {
    try {
      return this.eventOf(entry);
    } catch {
      return { type: 'note', at: entry.at, message: incompleteWords(entry) };
    }
  }

  private eventOf(entry: Stamped): LoopEvent | undefined {
    const { at } = entry;
    const [message, card] = [noteOf(entry), cardEvent(entry)];
    if (message) return { type: 'note', at, ...shown(message) };
    if (card) return { type: 'card', at, ...card };
    switch (entry.type) {
      case 'created':
        this.lastFinished = 0;
        return undefined;
      case 'started':
        return { type: 'start', at, driver: entry.driver.kind, agent: entry.agent ?? null };
      case 'opened':
        this.cycles.set(entry.cycle, { card: entry.cards[0], title: entry.title });
        return {
          type: 'open',
          at,
          cycle: entry.cycle,
          worker: entry.worker,
          card: entry.cards[0] ?? null,
          title: entry.title,
        };
      case 'verdict':
        Object.assign(this.cycles.get(entry.cycle) ?? {}, { verdict: entry.verdict });
        return undefined;
      case 'cycle':
        return this.finished(entry);
      case 'checked':
        return {
          type: 'check',
          at,
          after_cycle: this.lastFinished ?? entry.cycle,
          passed: entry.dod.filter(({ passed }) => passed).length,
          criteria: entry.dod.length,
          failing_tests: entry.failing ?? null,
        };
      case 'waiting':
        return {
          type: 'wait',
          at,
          why: entry.wait.kind,
          message: entry.wait.message,
          until: isoTime(entry.wait.until),
        };
      case 'paused':
        return { type: 'wait', at, why: 'paused', ...shown(pauseAdvice('person')), until: null };
      case 'ended':
        return { type: 'end', at, reason: entry.reason, message: entry.message, advice: entry.advice };
      default:
        return undefined;
    }
  }

  private finished({ at, cycle, outcome, reason, commit, saved }: Extract<Stamped, { type: 'cycle' }>): CycleEvent {
    const { card, title = '', verdict } = this.cycles.get(cycle) ?? {};
    this.cycles.delete(cycle);
    this.lastFinished = cycle;
    return {
      ...{
        type: 'cycle',
        at,
        cycle,
        card: card ?? null,
        title,
        outcome,
        reason,
        commit: commit ?? null,
        saved: saved ?? null,
      },
      files: verdict?.files ?? [],
      doubts: verdict?.doubts ?? [],
      notes: verdict?.notes ?? [],
      score: verdict?.score?.value ?? null,
      cost_usd: verdict?.spend?.costUsd ?? null,
      input_tokens: verdict?.spend?.inputTokens ?? null,
      output_tokens: verdict?.spend?.outputTokens ?? null,
    };
  }
}

export function eventsOf(entries: Stamped[]): LoopEvent[] {
  const reader = new EventReader();
  return entries.flatMap((entry) => reader.read(entry) ?? []);
}
