import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { LoopView } from '../../app/views/loop.ts';
import type { RepositoryView } from '../server/loops.ts';
import { Board } from './board/board.tsx';
import { Controls } from './controls.tsx';
import { Cycles } from './cycles.tsx';
import { StartDialog, type StartKind } from './forms/start.tsx';
import type { LoopData } from './live.ts';
import { Overview } from './overview/overview.tsx';
import { Icon } from './parts/icon.tsx';
import { Prose } from './parts/prose.tsx';
import { Timer } from './parts/timer.tsx';
import { reviewQueue } from './review/queue.tsx';
import { Review } from './review/review.tsx';
import { linkTo, type Route, TABS } from './route.ts';
import { count, heading, money, span, stateOf } from './words.ts';

const SHORT_GOAL = 180;

function Goal({ goal }: { goal: string }): JSX.Element {
  const [whole, setWhole] = useState(false);
  const start = goal.split(/\n\s*\n/)[0]?.slice(0, SHORT_GOAL) ?? '';
  return (
    <div class="goal">
      <Prose text={whole || start === goal ? goal : `${start} …`} />
      {start !== goal && (
        <button type="button" class="link" aria-expanded={whole} onClick={() => setWhole(!whole)}>
          {whole ? 'Less' : 'The whole goal'}
        </button>
      )}
    </div>
  );
}

function Facts({
  loop: { agent, driver, branch, started, pace, workspace, workers, sandbox, reports_cost, pull_request },
}: {
  loop: LoopView;
}): JSX.Element {
  const bounds = [
    pace.max_cycles && count(pace.max_cycles, 'cycle'),
    pace.max_runtime_secs && span(pace.max_runtime_secs * 1000),
    pace.max_cost && reports_cost && money(pace.max_cost),
  ].filter(Boolean);
  return (
    <p class="facts">
      {driver && (
        <span title="Agent">
          <Icon name="terminal" /> {driver === 'chat' ? 'in a chat' : agent}
        </span>
      )}
      {branch && (
        <span title="Branch">
          <Icon name="branch" /> {branch}
        </span>
      )}
      {pull_request?.url.startsWith('https://') && (
        <a href={pull_request.url} target="_blank" rel="noreferrer">
          {pull_request.draft ? 'Draft pull request' : 'Pull request'} {pull_request.number}
        </a>
      )}
      {workspace && (
        <span title="Where it works">
          in {workspace === 'checkout' ? 'this checkout' : workers > 1 ? `${workers} private copies` : 'a private copy'}
          {sandbox && ', sandboxed'}
        </span>
      )}
      {bounds.length > 0 && (
        <span title="Limits, counted for a run">
          <Icon name="stop" /> at most {bounds.join(', ')}
        </span>
      )}
      {started && (
        <span title="Since this run started">
          <Icon name="clock" /> <Timer at={started} />
        </span>
      )}
    </p>
  );
}

export function LoopPage({
  route,
  repository,
  ...data
}: LoopData & { route: Route; repository: RepositoryView }): JSX.Element {
  const { loop, cards } = data;
  const { label, tone } = stateOf(loop);
  const [starting, setStarting] = useState<StartKind | undefined>(undefined);
  const waiting = reviewQueue(cards).length;
  return (
    <>
      <header class="top">
        <div class="title">
          <h1>{loop.project}</h1>
          <span class={`pill ${tone}`} role="status" aria-label="State">
            <span class="dot" /> {loop.stopping ? 'Stopping' : label}
          </span>
        </div>
        <Controls loop={loop} onStart={setStarting} />
        <Goal goal={loop.goal} />
      </header>
      <div class="tabs">
        <nav aria-label="Views">
          {TABS.map((tab) => (
            <a key={tab} class="tab" href={linkTo(loop.project, tab)} aria-current={tab === route.tab && 'page'}>
              {heading(tab)} {tab === 'review' && waiting > 0 && <span class="count">{waiting}</span>}
            </a>
          ))}
        </nav>
        <Facts loop={loop} />
      </div>
      {route.tab === 'overview' && <Overview {...data} onStart={setStarting} />}
      {route.tab === 'board' && <Board loop={loop} cards={cards} />}
      {route.tab === 'review' && <Review {...data} route={route} />}
      {route.tab === 'cycles' && <Cycles {...data} id={route.id} />}
      {starting && (
        <StartDialog loop={loop} repository={repository} kind={starting} onClose={() => setStarting(undefined)} />
      )}
    </>
  );
}
