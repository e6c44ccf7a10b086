import { type CardSummary, cardSummaries } from '../../app/views/cards.ts';
import type { LoopEvent } from '../../app/views/events.ts';
import { eventsSoFar } from '../../app/views/history.ts';
import { type LoopView, loopView } from '../../app/views/loop.ts';
import type { Loop } from '../../loop/loop.ts';
import { explain } from './json.ts';
import type { LoopSummary, Loops } from './loops.ts';
import { summaries } from './loops.ts';

/** One message of the stream. It has only what has changed since the one before; the first has everything. */
export interface Update {
  loops?: LoopSummary[];
  /** Null while there is no such loop, or it cannot be read. */
  loop?: LoopView | null;
  cards?: CardSummary[];
  /** The ids of all cards. One that is no longer here is gone. */
  order?: number[];
  /** These replace all events from the index `from` on. */
  events?: { from: number; events: LoopEvent[] };
  error?: string | null;
}

/** Remembers what one listener has been sent. */
export class Feed {
  private readonly sent = new Map<string, string>();
  private sentCards = new Map<number, string>();
  private history: { events: LoopEvent[]; sent: number } | undefined;

  constructor(
    private readonly loops: Loops,
    private readonly project: string | undefined,
  ) {}

  async next(): Promise<Update> {
    let update: Update;
    try {
      const loops = await summaries(this.loops);
      const status = loops.find(({ project }) => project === this.project);
      const loop = status && !('error' in status) && this.loops.find(status.project);
      update = loop
        ? { loops, loop: await loopView(loop, status), ...(await this.changesOf(loop)) }
        : { loops, loop: null };
      update.error = null;
    } catch (error) {
      update = { error: explain(error) };
    }
    for (const key of ['loops', 'loop', 'order', 'error'] as const) {
      if (update[key] === undefined) continue;
      const json = JSON.stringify(update[key]);
      if (json === this.sent.get(key)) delete update[key];
      this.sent.set(key, json);
    }
    return update;
  }

  private async changesOf(loop: Loop): Promise<Update> {
    const [all, events] = [await cardSummaries(loop), eventsSoFar(loop)];
    const update: Update = { order: all.map(({ id }) => id) };
    const now = new Map(all.map((card) => [card.id, JSON.stringify(card)]));
    const cards = all.filter(({ id }) => now.get(id) !== this.sentCards.get(id));
    if (cards.length > 0) update.cards = cards;
    this.sentCards = now;
    const sent = this.history?.events === events ? this.history.sent : undefined;
    if (sent !== events.length) update.events = { from: sent ?? 0, events: events.slice(sent) };
    this.history = { events, sent: events.length };
    return update;
  }
}
