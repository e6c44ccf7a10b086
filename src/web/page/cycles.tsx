import type { JSX } from 'preact';
import { useEffect, useMemo, useState } from 'preact/hooks';
import type { CycleDetail } from '../../app/views/cycle.ts';
import type { CycleEvent, LoopEvent } from '../../app/views/events.ts';
import type { LoopView } from '../../app/views/loop.ts';
import { plainReason } from '../../state/verdict.ts';
import { call, pathOf, useFetched } from './api.ts';
import { Diff } from './diff/diff.tsx';
import type { LoopData } from './live.ts';
import { onPage } from './messages.ts';
import { Action } from './parts/action.tsx';
import { Icon } from './parts/icon.tsx';
import { Empty, Problem } from './parts/panel.tsx';
import { Inline } from './parts/prose.tsx';
import { clock, count, figure, heading, money, OUTCOMES } from './words.ts';

const ROWS_AT_ONCE = 100;

const FATES = { ...OUTCOMES, adopted: OUTCOMES.kept, reverted: OUTCOMES.unchanged };

/** Its outcome, unless a person has changed that since. */
function fateOf({ adopted, reverted }: LoopView, { cycle, outcome }: CycleEvent): keyof typeof FATES {
  return adopted.includes(cycle) ? 'adopted' : reverted.includes(cycle) ? 'reverted' : outcome;
}

export function CycleLine({ loop, event }: { loop: LoopView; event: CycleEvent }): JSX.Element {
  const { cycle, title, reason, doubts, commit, score, cost_usd, at } = event;
  const outcome = fateOf(loop, event);
  const { tone, icon } = FATES[outcome];
  return (
    <>
      <span class="number">{cycle}</span>
      <span class={`outcome tinted ${tone}`}>
        <span class="mark">
          <Icon name={icon} />
        </span>
        <span>{outcome}</span>
      </span>
      <span class="grow">
        <Inline text={title} /> {doubts.length > 0 && <span class="badge warn">doubt</span>}
        <small>
          <Inline text={plainReason(reason)} />
        </small>
      </span>
      <small class="trail">
        {score !== null && <span>score {figure(score)}</span>}
        {commit && <code>{commit.slice(0, 7)}</code>}
        {cost_usd ? <span>{money(cost_usd)}</span> : null}
        <time dateTime={at}>{clock(at)}</time>
      </small>
    </>
  );
}

function Step({ project, cycle, fate }: { project: string; cycle: number; fate: string }): JSX.Element {
  const path = pathOf(project, 'cycles', cycle);
  const { data, error } = useFetched<CycleDetail>(path, fate);
  if (!data) return <div class="step">{error ? <Problem text={error} /> : <span class="spinner" />}</div>;
  const { doubts, notes, detail, said, changes, saved, adoptable } = data;
  return (
    <div class="step">
      {[...doubts, ...notes].map((words) => (
        <p key={words} class={`callout ${doubts.includes(words) ? 'warn' : 'quiet'}`}>
          <span>
            <Inline text={words} />
          </span>
        </p>
      ))}
      {said && <pre data-label="The agent said">{said}</pre>}
      {detail && <pre data-label="Output">{detail}</pre>}
      {changes.length > 0 ? (
        <Diff project={project} changes={changes} />
      ) : (
        <p class="muted">There is no diff to show.</p>
      )}
      {adoptable && (
        <div class="toolbar">
          <span class="muted grow">
            {saved ? (
              <>
                Undone, and saved at <code>{saved}</code>
              </>
            ) : (
              'Reverted since'
            )}
          </span>
          <Action work={() => call('POST', `${path}/adopt`)}>Adopt this step anyway</Action>
        </div>
      )}
    </div>
  );
}

function Cycle({ loop, event, named }: { loop: LoopView; event: CycleEvent; named: boolean }): JSX.Element {
  const [open, setOpen] = useState(named);
  return (
    <details id={`cycle-${event.cycle}`} open={open} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary class="cycle">
        <CycleLine loop={loop} event={event} />
        <Icon name="chevron" />
      </summary>
      {open && <Step project={loop.project} cycle={event.cycle} fate={fateOf(loop, event)} />}
    </details>
  );
}

/** What happened between cycles, where the cycles do not say it already. */
function wordsOf(event: LoopEvent): string | undefined {
  if (event.type === 'start') return event.agent ? `Started with ${event.agent}.` : 'Started in a chat.';
  if (event.type === 'wait' || event.type === 'note' || event.type === 'end')
    return onPage(event.advice ?? event.message);
  if (event.type !== 'card' || event.action === 'review') return undefined;
  return `Card ${event.card}: ${event.action.replace('-', ' ')}${event.message && `: ${event.message}`}`;
}

export function Cycles({ loop, events, id }: LoopData & { id?: number }): JSX.Element {
  const { project } = loop;
  const [only, setOnly] = useState('');
  // A cycle stays in the list when adopting it has changed its fate.
  const matched = useMemo(() => new Set<number>(), [only]);
  for (const event of events)
    if (event.type === 'cycle' && (!only || fateOf(loop, event) === only)) matched.add(event.cycle);
  const rows = events
    .map((event, index) => ({ event, index }))
    .filter(({ event }) => (event.type === 'cycle' ? matched.has(event.cycle) : !only && wordsOf(event)))
    .reverse();
  const [shown, setShown] = useState(
    () => ROWS_AT_ONCE + 1 + rows.findIndex(({ event }) => event.type === 'cycle' && event.cycle === id),
  );
  useEffect(() => void document.getElementById(`cycle-${id}`)?.scrollIntoView({ block: 'nearest' }), [id]);
  const total = (outcome: string): number =>
    events.filter((event) => event.type === 'cycle' && (!outcome || fateOf(loop, event) === outcome)).length;
  if (rows.length === 0) {
    return (
      <Empty icon="again" title="No cycles yet">
        Each turn of the agent shows here, with its verdict and the reason for it.
      </Empty>
    );
  }
  return (
    <div class="stack">
      <div class="toolbar">
        <div class="chips grow">
          {['', ...Object.keys(FATES).filter((outcome) => outcome === only || total(outcome))].map((outcome) => (
            <button key={outcome} type="button" aria-pressed={outcome === only} onClick={() => setOnly(outcome)}>
              {heading(outcome || 'all')} <small>{figure(total(outcome))}</small>
            </button>
          ))}
        </div>
        <Action icon="copy" work={() => copyReport(project)}>
          Copy the report
        </Action>
      </div>
      <div class="panel log">
        {rows.slice(0, shown).map(({ event, index }) =>
          event.type === 'cycle' ? (
            <Cycle key={index} loop={loop} event={event} named={event.cycle === id} />
          ) : (
            <p key={index} class="between">
              <span class="grow">{wordsOf(event)}</span> <time dateTime={event.at}>{clock(event.at)}</time>
            </p>
          ),
        )}
        {rows.length > shown && (
          <button type="button" class="more" onClick={() => setShown(shown + 3 * ROWS_AT_ONCE)}>
            {count(rows.length - shown, 'earlier', 'earlier')}
          </button>
        )}
      </div>
    </div>
  );
}

async function copyReport(project: string): Promise<{ message: string }> {
  const { markdown } = await call<{ markdown: string }>('GET', pathOf(project, 'report'));
  await navigator.clipboard.writeText(markdown);
  return { message: 'The report is on the clipboard, as Markdown for a pull request.' };
}
