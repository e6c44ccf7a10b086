import { useEffect, useState } from 'preact/hooks';
import type { CardSummary } from '../../app/views/cards.ts';
import type { LoopEvent } from '../../app/views/events.ts';
import type { LoopView } from '../../app/views/loop.ts';
import type { Update } from '../server/feed.ts';
import type { LoopSummary } from '../server/loops.ts';
import { type ApiError, call, openStream } from './api.ts';

/** All that the page knows of the loop that it shows. */
export interface LoopData {
  loop: LoopView;
  cards: CardSummary[];
  events: LoopEvent[];
}

export interface Live extends Omit<LoopData, 'loop'> {
  /** `refused`: the server was started again, with another token. */
  connection: 'opening' | 'open' | 'lost' | 'refused';
  /** The project that `loop`, `cards` and `events` are about. */
  project?: string;
  loops?: LoopSummary[];
  loop?: LoopView | null;
  error?: string | null;
}

const RETRY_MS = 1000;
/** The server sends something every three seconds. */
const SILENCE_MS = 10_000;

function merged(live: Live, { cards, order, events, ...rest }: Update): Live {
  const next = { ...live, ...rest };
  if (cards || order) {
    const byId = new Map([...live.cards, ...(cards ?? [])].map((card) => [card.id, card]));
    next.cards = (order ?? live.cards.map(({ id }) => id)).flatMap((id) => byId.get(id) ?? []);
  }
  if (events) next.events = [...live.events.slice(0, events.from), ...events.events];
  return next;
}

export function useLive(project: string): Live {
  const [live, setLive] = useState<Live>({ connection: 'opening', cards: [], events: [] });
  useEffect(() => {
    let source: EventSource;
    let retry: number | undefined;
    const retryIn = (ms: number, then: () => void): void => {
      clearTimeout(retry);
      retry = window.setTimeout(then, ms);
    };
    const connect = (): void => {
      source = openStream(project);
      const lose = (): void => {
        source.close();
        retryIn(RETRY_MS, connect);
        setLive((now) => (now.connection === 'refused' ? now : { ...now, connection: 'lost' }));
      };
      retryIn(SILENCE_MS, lose);
      source.onmessage = ({ data }) => {
        retryIn(SILENCE_MS, lose);
        if (data === '{}') return;
        setLive((now) => {
          const about = now.project === project ? now : { ...now, project, loop: undefined };
          return merged({ ...about, connection: 'open' }, JSON.parse(data));
        });
      };
      source.onerror = () => {
        lose();
        // An EventSource does not tell why it failed.
        call('GET', '/repository').catch(({ status }: ApiError) => {
          if (status === 401) setLive((now) => ({ ...now, connection: 'refused' }));
        });
      };
    };
    connect();
    return () => {
      source.close();
      clearTimeout(retry);
    };
  }, [project]);
  return live;
}
