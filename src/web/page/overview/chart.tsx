import type { JSX } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { CycleEvent } from '../../../app/views/events.ts';
import { figure, OUTCOMES } from '../words.ts';
import type { Series } from './series.ts';

const MARGIN = { left: 48, right: 22, top: 18, bottom: 38 };
const STRIP = { gap: 10, height: 7 };

/** About `wanted` round values that span the range. */
function ticksOver(low: number, high: number, wanted: number, whole: boolean): number[] {
  const rough = (high - low || Math.abs(high) || 1) / wanted;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = Math.max(Number(whole), power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10));
  const first = Math.floor(low / step);
  const length = Math.max(2, Math.ceil(high / step) - first + 1);
  return Array.from({ length }, (_, index) => (first + index) * step);
}

/** A series over the cycles in the order in which they finished, above a strip of their outcomes. It is a few paths, however many cycles there are. */
export function Chart({ series, cycles }: { series: Series; cycles: CycleEvent[] }): JSX.Element {
  const box = useRef<HTMLDivElement>(null);
  const [{ width, height }, setSize] = useState({ width: 0, height: 0 });
  const [pointed, setPointed] = useState<number | undefined>(undefined);
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([entry]) => entry && setSize(entry.contentRect));
    if (box.current) observer.observe(box.current);
    return () => observer.disconnect();
  }, []);

  const { name, points, format, counts, top } = series;
  const values = points.map(([, value]) => value).sort((a, b) => a - b);
  const last = cycles.length;
  const numberAt = (finished: number): number => cycles[finished - 1]?.cycle ?? 0;
  const rows = ticksOver(counts ? 0 : (values[0] ?? 0), Math.max(top ?? -Infinity, values.at(-1) ?? 1), 4, counts);
  const [low = 0, high = 1] = [rows[0], rows.at(-1)];
  const [right, floor] = [width - MARGIN.right, height - MARGIN.bottom];
  const stride = (right - MARGIN.left) / last;
  const x = (cycle: number): number => MARGIN.left + cycle * stride;
  const y = (value: number): number => floor - ((value - low) / (high - low)) * (floor - MARGIN.top);
  const valueAt = (cycle: number): number | undefined => points.findLast(([at]) => at <= cycle)?.[1];

  const [start = 0, first = low] = points[0] ?? [];
  const moves = points.slice(1).map(([cycle, value]) => `H${x(cycle - 1)}L${x(cycle)} ${y(value)}`);
  const line = `M${x(start)} ${y(first)}${moves.join('')}H${right}`;
  const gap = stride > 6 ? 2 : 0;
  const strip = new Map<string, string>();
  for (const [index, { outcome }] of cycles.entries()) {
    const { tone } = OUTCOMES[outcome];
    strip.set(tone, `${strip.get(tone) ?? ''}M${x(index) + gap / 2} ${floor + STRIP.gap}h${stride - gap}`);
  }
  const marked = Math.min(pointed ?? last, last);
  const event = pointed === undefined ? undefined : cycles[marked - 1];
  const point = ({ offsetX }: PointerEvent): void =>
    setPointed(Math.max(1, Math.ceil((offsetX - MARGIN.left) / stride)));

  return (
    <div class="chart" ref={box} onPointerMove={point} onPointerLeave={() => setPointed(undefined)}>
      {width > 0 && (
        <svg
          role="img"
          aria-label={`${name}: from ${format(first)} to ${format(valueAt(last) ?? first)} by cycle ${numberAt(last)}`}
        >
          {rows.map((value) => (
            <g key={value}>
              <path class="rule" d={`M${MARGIN.left} ${y(value)}H${right}`} />
              <text x={MARGIN.left - 10} y={y(value) + 4} text-anchor="end">
                {format(value)}
              </text>
            </g>
          ))}
          {ticksOver(0, last, width / 110, true)
            .filter((cycle) => cycle <= last)
            .map((cycle) => (
              <text key={cycle} x={x(cycle)} y={height - 6} text-anchor="middle">
                {cycle ? figure(numberAt(cycle)) : 'cycle 0'}
              </text>
            ))}
          <path class="area" d={`${line}V${floor}H${x(start)}z`} />
          <path class="line" d={line} />
          {[...strip].map(([tone, path]) => (
            <path key={tone} class={`strip ${tone}`} d={path} stroke-width={STRIP.height} />
          ))}
          {event && <path class="rule pointer" d={`M${x(marked)} ${MARGIN.top}V${floor}`} />}
          <circle cx={x(marked)} cy={y(valueAt(marked) ?? first)} r="4.5" />
        </svg>
      )}
      {event && (
        <div
          class="tip"
          style={x(marked) < width / 2 ? { left: `${x(marked) + 12}px` } : { right: `${width - x(marked) + 12}px` }}
        >
          <strong>
            Cycle {event.cycle} <span class={`tinted ${OUTCOMES[event.outcome].tone}`}>{event.outcome}</span>
          </strong>
          <small>{event.title}</small>
          <small>
            {name}: {format(valueAt(marked) ?? first)}
          </small>
        </div>
      )}
    </div>
  );
}
