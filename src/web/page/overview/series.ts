import type { LoopEvent } from '../../../app/views/events.ts';
import type { LoopView } from '../../../app/views/loop.ts';
import { count, figure, money } from '../words.ts';

export interface Series {
  name: string;
  /** The figure as it stands, and a few words under it. */
  value: string;
  note: string;
  improved: boolean;
  /** Each value holds until the next. */
  points: [cycle: number, value: number][];
  format(value: number): string;
  /** Counts have an axis of whole numbers from 0. */
  counts: boolean;
  top?: number;
}

type Points = Series['points'];

const lastOfEachCycle = (points: Points): Points => [...new Map(points)].sort(([a], [b]) => a - b);

function testSeries({ failing_tests: now }: LoopView, events: LoopEvent[]): Series[] {
  const points = events.flatMap(
    (event): Points =>
      event.type === 'check' && event.failing_tests !== null ? [[event.after_cycle, event.failing_tests]] : [],
  );
  const first = points[0]?.[1] ?? 0;
  if (now === null || points.every(([, failing]) => failing === 0)) return [];
  const note = now === first ? 'as at the start' : `${now < first ? 'down' : 'up'} from ${figure(first)}`;
  const figures = { value: figure(now), note, improved: now < first };
  return [{ name: 'Failing tests', ...figures, points: lastOfEachCycle(points), format: figure, counts: true }];
}

function scoreSeries({ score, score_better }: LoopView, events: LoopEvent[]): Series[] {
  if (!score) return [];
  const { baseline, best } = score;
  const kept = events.flatMap(
    (event): Points =>
      event.type === 'cycle' && event.outcome === 'kept' && event.score !== null ? [[event.cycle, event.score]] : [],
  );
  const figures = {
    value: figure(best),
    note:
      best === baseline ? `${score_better} is better` : `${best < baseline ? 'down' : 'up'} from ${figure(baseline)}`,
    improved: score_better === 'lower' ? best < baseline : best > baseline,
  };
  return [
    { name: 'Score', ...figures, points: lastOfEachCycle([[0, baseline], ...kept]), format: figure, counts: false },
  ];
}

function criteriaSeries({ dod }: LoopView, events: LoopEvent[]): Series {
  const points = events.flatMap((event): Points => (event.type === 'check' ? [[event.after_cycle, event.passed]] : []));
  const passing = dod.filter(({ passed }) => passed).length;
  const first = points[0]?.[1];
  return {
    name: 'Criteria met',
    value: `${passing} of ${dod.length}`,
    note: first === undefined ? 'not run yet' : passing > first ? `up from ${first}` : `${first} at the start`,
    improved: passing > (first ?? passing),
    ...{ points: lastOfEachCycle(points), format: figure, counts: true, top: dod.length },
  };
}

function cycleSeries(loop: LoopView, events: LoopEvent[]): Series[] {
  const { cycles, kept, cost_usd, input_tokens, cached_input_tokens, output_tokens } = loop;
  const finished = events.filter((event) => event.type === 'cycle').sort((a, b) => a.cycle - b.cycle);
  const total = (of: (event: (typeof finished)[number]) => number): Points => {
    const points: Points = [[0, 0]];
    for (const event of finished) points.push([event.cycle, (points.at(-1)?.[1] ?? 0) + of(event)]);
    return points;
  };
  const tokens = input_tokens + output_tokens;
  const cached =
    cached_input_tokens > 0 ? `, ${Math.round((100 * cached_input_tokens) / input_tokens)}% of the input cached` : '';
  return [
    {
      ...{ name: 'Steps kept', value: figure(kept), note: `in ${count(cycles, 'cycle')}`, improved: false },
      ...{ points: total(({ outcome }) => Number(outcome === 'kept')), format: figure, counts: true },
    },
    {
      name: 'Cost',
      value: cost_usd > 0 ? money(cost_usd) : '–',
      note: tokens > 0 ? `${figure(tokens)} tokens${cached}` : cost_usd > 0 ? 'in all' : 'none reported',
      ...{ improved: false, points: total((event) => event.cost_usd ?? 0), format: money, counts: false },
    },
  ];
}

/** What can be charted of a loop. The first says most about its goal. */
export function seriesOf(loop: LoopView, events: LoopEvent[]): [Series, ...Series[]] {
  const ofGoal = [...scoreSeries(loop, events), ...testSeries(loop, events), criteriaSeries(loop, events)];
  return [...ofGoal, ...cycleSeries(loop, events)] as [Series, ...Series[]];
}
