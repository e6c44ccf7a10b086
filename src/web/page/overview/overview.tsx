import type { JSX } from 'preact';
import { Board } from '../board/board.tsx';
import { CycleLine } from '../cycles.tsx';
import type { StartKind } from '../forms/start.tsx';
import type { LoopData } from '../live.ts';
import { Panel } from '../parts/panel.tsx';
import { linkTo } from '../route.ts';
import { Criteria } from './criteria.tsx';
import { ReviewersFindings, Score } from './findings.tsx';
import { NeedsYou } from './needs-you.tsx';
import { Now } from './now.tsx';
import { Plan } from './plan.tsx';
import { Progress } from './progress.tsx';
import { Proposal } from './proposal.tsx';

const LATEST_CYCLES = 5;

export function Overview({ loop, cards, events, onStart }: LoopData & { onStart(kind: StartKind): void }): JSX.Element {
  const latest = events.filter((event) => event.type === 'cycle').slice(-LATEST_CYCLES);
  return (
    <div class="stack">
      <NeedsYou loop={loop} cards={cards} onStart={() => onStart('start')} />
      <Proposal loop={loop} onStart={onStart} />
      <div class="glance">
        <Progress loop={loop} events={events} />
        <div class="stack">
          <Now loop={loop} />
          <Score loop={loop} />
          <Criteria loop={loop} />
        </div>
      </div>
      <ReviewersFindings loop={loop} />
      <Plan loop={loop} cards={cards} />
      <Board loop={loop} cards={cards} brief />
      {latest.length > 0 && (
        <Panel title="Latest cycles" aside={<a href={linkTo(loop.project, 'cycles')}>All cycles</a>}>
          {latest.reverse().map((event) => (
            <a key={event.cycle} class="cycle" href={linkTo(loop.project, 'cycles', event.cycle)}>
              <CycleLine loop={loop} event={event} />
            </a>
          ))}
        </Panel>
      )}
    </div>
  );
}
