import type { LoopEvent } from '../../../app/views/events.ts';
import type { LoopView } from '../../../app/views/loop.ts';
import { count, criteriaWords, figure, money } from '../words.ts';

export interface Series {
  name: string;
  /** The figure as it stands, and a few words under it. */
  value: string;
  note: string;
  improved: boolean;
  /** Each value holds until the next. Cycles count in the order in which they finished, which with workers is not that of their numbers. */
  points: [finishedCycles: number, value: number][];
  format(value: number): string;
  /** Counts have an axis of whole numbers from 0. */
  counts: boolean;
  top?: number;
}

type Points = Series['points'];

/** A point for each event that has a value. Of several after one cycle, the last counts. */
function pointsOf(events: LoopEvent[], readValue: (event: LoopEvent) => number | null): Points {
  const points = new Map<number, number>();
  let finished = 0;
  for (const event of events) {
    if (event.type === 'cycle') finished++;
    const value = readValue(event);
    if (value !== null) points.set(finished, value);
  }
  return [...points];
}

function testSeries({ failing_tests: now }: LoopView, events: LoopEvent[]): Series[] {
  const points = pointsOf(events, (event) => (event.type === 'check' ? event.failing_tests : null));
  const first = points[0]?.[1] ?? 0;
  if (now === null || points.every(([, failing]) => failing === 0)) return [];
  const note = now === first ? 'as at the start' : `${now < first ? 'down' : 'up'} from ${figure(first)}`;
  const figures = { value: figure(now), note, improved: now < first };
  return [{ name: 'Failing tests', ...figures, points, format: figure, counts: true }];
}

function scoreSeries({ score, score_better, reverted, cycles }: LoopView, events: LoopEvent[]): Series[] {
  if (!score) return [];
  const { baseline, best } = score;
  const kept = pointsOf(events, (event) =>
    event.type === 'cycle' && event.outcome === 'kept' && !reverted.includes(event.cycle) ? event.score : null,
  );
  // The branch may have been measured again since its last step, as after a revert.
  const points = [...new Map([[0, baseline], ...kept, [cycles, best]])];
  const figures = {
    value: figure(best),
    note:
      best === baseline ? `${score_better} is better` : `${best < baseline ? 'down' : 'up'} from ${figure(baseline)}`,
    improved: score_better === 'lower' ? best < baseline : best > baseline,
  };
  return [{ name: 'Score', ...figures, points, format: figure, counts: false }];
}

function criteriaSeries({ dod }: LoopView, events: LoopEvent[]): Series {
  const points = pointsOf(events, (event) => (event.type === 'check' ? event.passed : null));
  const passing = dod.filter(({ passed }) => passed).length;
  const [first, words] = [points[0]?.[1] ?? passing, criteriaWords(dod)];
  return {
    name: 'Criteria met',
    value: words.passing || '–',
    note: words.notRun || (passing > first ? `up from ${first}` : `${first} at the start`),
    improved: !words.notRun && passing > first,
    ...{ points, format: figure, counts: true, top: dod.length },
  };
}

function cycleSeries(loop: LoopView, events: LoopEvent[]): Series[] {
  const { cycles, kept, cost_usd, input_tokens, cached_input_tokens, output_tokens } = loop;
  const finished = events.filter((event) => event.type === 'cycle');
  const total = (of: (event: (typeof finished)[number]) => number): Points => {
    const points: Points = [[0, 0]];
    for (const event of finished) points.push([points.length, (points.at(-1)?.[1] ?? 0) + of(event)]);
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
