import type { JSX } from 'preact';
import type { LoopView } from '../../../app/views/loop.ts';
import { onPage } from '../messages.ts';
import { Icon } from '../parts/icon.tsx';
import { Panel } from '../parts/panel.tsx';
import { Inline } from '../parts/prose.tsx';
import { Timer } from '../parts/timer.tsx';
import { stateOf } from '../words.ts';

/** Where the status names a command, the page has a button. */
function why({
  state,
  reason,
  message,
  advice,
  working,
  stopping,
  crashed,
  driver,
  branch,
  kept,
  met,
  pull_request,
}: LoopView): string {
  if (crashed) return 'The runner died. Start picks up where it was, and loses nothing.';
  if (stopping) return 'Stopping once the open cycle has ended.';
  if (state === 'idle') return 'Not started yet. Start sets an agent to work.';
  if (reason === 'person') return working.length > 0 ? 'Paused. The open cycle finishes first.' : 'Paused by you.';
  if (reason === 'copilot') return 'A step was kept, and the loop waits for you to continue.';
  if (reason === 'dod' && met && branch && kept > 0 && !pull_request)
    return `${message} After your review, Archive shows how to merge the work.`;
  if (reason === 'hold') return 'No agent is at work.';
  if (reason === 'infra') return 'Press Start once the fault is fixed.';
  if (state !== 'running') return onPage(advice ?? message);
  if (working.length > 0) return '';
  return driver === 'chat'
    ? 'Waiting for the chat to take the next cycle.'
    : 'Running the checks, and choosing a card.';
}

export function Now({ loop }: { loop: LoopView }): JSX.Element {
  const { working, until, suggestions } = loop;
  const [words, { tone }] = [why(loop), stateOf(loop)];
  return (
    <Panel title="Now">
      <div class="now">
        {words && (
          <p class={tone === 'busy' || tone === 'quiet' ? '' : `callout ${tone}`}>
            <span>
              <Inline text={words} />{' '}
              {until && (
                <span class="muted">
                  Going on in <Timer at={until} />.
                </span>
              )}
            </span>
          </p>
        )}
        {working.map(({ cycle, card, title, since, action }) => (
          <div key={cycle} class="worker">
            <span class="spinner" />
            <div class="grow">
              <strong>
                <Inline text={title} />
              </strong>
              <small>
                Cycle {cycle} · {card !== null && `card ${card} · `}
                <Timer at={since} />
              </small>
              {action && <samp title={action}>{action}</samp>}
            </div>
          </div>
        ))}
        {working.length === 0 && loop.checking.map((words, index) => <samp key={index}>{words}</samp>)}
        {suggestions.map((suggestion, index) => (
          <p key={index} class="suggestion">
            <Icon name="speak" />
            <span>Your suggestion: {suggestion}</span>
          </p>
        ))}
      </div>
    </Panel>
  );
}
