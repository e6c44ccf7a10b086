import type { JSX } from 'preact';
import type { Pace } from '../../../app/views/loop.ts';
import { Field, Tick } from '../parts/fields.tsx';
import type { Values } from '../parts/form.tsx';

const NO_LIMITS = { max_cycles: 0, max_runtime_secs: 0, max_cost: 0, mode: 'auto' };
const hoursOf = (seconds: number): number => +(seconds / 3600).toFixed(4);

/** What the person has changed. An emptied field takes its limit away. */
export function paceOf({ max_cycles, hours, max_cost, copilot }: Values, pace?: Pace): object {
  const was = pace ?? NO_LIMITS;
  const isSameTime = Number(hours ?? 0) === hoursOf(was.max_runtime_secs);
  const now = {
    max_cycles: Number(max_cycles ?? 0),
    max_runtime_secs: isSameTime ? was.max_runtime_secs : Math.ceil(Number(hours ?? 0) * 3600),
    max_cost: Number(max_cost ?? 0),
    mode: copilot ? 'copilot' : 'auto',
  };
  return Object.fromEntries(Object.entries(now).filter(([name, value]) => value !== was[name as keyof typeof now]));
}

export function PaceFields({ pace }: { pace?: Pace | undefined }): JSX.Element {
  return (
    <>
      <div class="fields">
        <Field
          label="Cycles, at most"
          name="max_cycles"
          step={1}
          initial={pace?.max_cycles || ''}
          placeholder="No limit"
        />
        <Field
          label="Hours, at most"
          name="hours"
          step={0.0001}
          initial={hoursOf(pace?.max_runtime_secs ?? 0) || ''}
          placeholder="No limit"
        />
        <Field
          label="Dollars, at most"
          name="max_cost"
          step={0.0001}
          initial={pace?.max_cost || ''}
          placeholder="No limit"
        />
      </div>
      <Tick name="copilot" initial={pace?.mode === 'copilot'}>
        Wait for me after each kept step
      </Tick>
    </>
  );
}
