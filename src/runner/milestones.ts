import { type Milestone, notify } from '../app/notify/notify.ts';
import { clockTime } from '../app/terminal/events.ts';
import { countDoubts, waitsForReview } from '../cards/kinds.ts';
import type { Loop } from '../loop/loop.ts';
import type { Stamped } from '../state/entries.ts';
import { count } from '../system/text.ts';

const LONG_WAIT_MS = 10 * 60_000;

function reviewWords(loop: Loop): string {
  const state = loop.ledger.read();
  const items = loop.board.list().cards.filter((card) => waitsForReview(card, state));
  const doubts = countDoubts(items, state);
  return items.length > 0
    ? ` ${count(items.length, 'card waits', 'cards wait')} in review${doubts > 0 ? `, with ${count(doubts, 'doubt')}` : ''}.`
    : '';
}

function milestoneOf(loop: Loop, entry: Stamped): Omit<Milestone, 'project'> | undefined {
  const isLong = (until: number | undefined): until is number =>
    until !== undefined && until - Date.now() >= LONG_WAIT_MS;
  if (entry.type === 'blocked')
    return { kind: 'blocked', message: `Card ${entry.card} (${entry.title}) is blocked: ${entry.reason}` };
  if (entry.type === 'ended' && entry.reason) return { kind: 'end', message: `${entry.message}${reviewWords(loop)}` };
  if (entry.type === 'verdict' && isLong(entry.verdict.until)) return { kind: 'wait', message: entry.verdict.reason };
  if (entry.type !== 'waiting') return undefined;
  const { kind, message, until, needsPerson } = entry.wait;
  if (needsPerson) return { kind: 'hold', message };
  if (kind === 'hold' || kind === 'branch')
    return kind === 'branch' || loop.ledger.read().timesStuck === 1 ? { kind: 'hold', message } : undefined;
  return isLong(until) ? { kind: 'wait', message: `${message} Waiting until ${clockTime(until)}.` } : undefined;
}

/** Notifies of milestones as the ledger records them. A failure is passed to `onProblem`, and goes no further. */
export class Milestones {
  private readonly sending = new Set<Promise<void>>();
  /** One outage is one milestone, however many workers meet it and however often it is tried again. */
  private toldOfWait = false;

  constructor(
    private readonly loop: Loop,
    private readonly onProblem: (problem: string) => void,
  ) {}

  /** Safe to call from inside a ledger transaction: the work is put off until that is over. */
  see(entry: Stamped): void {
    if (entry.type === 'cycle' && entry.outcome !== 'waiting') this.toldOfWait = false;
    if (!['blocked', 'ended', 'waiting'].includes(entry.type) && !(entry.type === 'verdict' && entry.verdict.until))
      return;
    const sent = Promise.resolve()
      .then(() => this.send(milestoneOf(this.loop, entry)))
      .catch((error) => this.onProblem(`A notification failed: ${error}`))
      .finally(() => this.sending.delete(sent));
    this.sending.add(sent);
  }

  async send(milestone: Omit<Milestone, 'project'> | undefined): Promise<void> {
    if (!milestone || (milestone.kind === 'wait' && this.toldOfWait)) return;
    if (milestone.kind === 'wait') this.toldOfWait = true;
    const { project, root, ledger } = this.loop;
    for (const problem of await notify(ledger.read().frozen.settings.notify, { ...milestone, project }, root))
      this.onProblem(problem);
  }

  async flush(): Promise<void> {
    await Promise.all(this.sending);
  }
}
