import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { LoopData } from '../live.ts';
import { Empty } from '../parts/panel.tsx';
import { OUTCOMES } from '../words.ts';
import { Chart } from './chart.tsx';
import { seriesOf } from './series.ts';

export function Progress({ loop, events }: Omit<LoopData, 'cards'>): JSX.Element {
  const [chosen, setChosen] = useState('');
  const all = seriesOf(loop, events);
  const shown = all.find(({ name }) => name === chosen) ?? all[0];
  const cycles = events.filter((event) => event.type === 'cycle');
  return (
    <section class="panel progress" aria-label="Progress">
      <div class="figures">
        {all.map(({ name, value, note, improved }) => (
          <button key={name} type="button" aria-pressed={name === shown.name} onClick={() => setChosen(name)}>
            <small>{name}</small>
            <strong>{value}</strong>
            <small class={improved ? 'tinted good' : ''}>{note}</small>
          </button>
        ))}
      </div>
      {cycles.length > 0 ? (
        <>
          <Chart series={shown} cycles={cycles} />
          <p class="legend">
            {Object.entries(OUTCOMES)
              .filter(([outcome]) => cycles.some((event) => event.outcome === outcome))
              .map(([outcome, { tone }]) => (
                <small key={outcome}>
                  <span class={`dot ${tone}`} /> {outcome}
                </small>
              ))}
          </p>
        </>
      ) : (
        <Empty icon="chart" title="No cycle has finished yet">
          The chart starts with the first verdict.
        </Empty>
      )}
    </section>
  );
}
