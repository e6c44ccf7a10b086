import type { JSX } from 'preact';
import type { LoopView } from '../../../app/views/loop.ts';
import type { StartKind } from '../forms/start.tsx';
import { Panel } from '../parts/panel.tsx';
import { Inline, Prose } from '../parts/prose.tsx';
import { Criterion } from './criteria.tsx';

/** All that the person is asked to agree to. */
export function Proposal({ loop, onStart }: { loop: LoopView; onStart(kind: StartKind): void }): JSX.Element | null {
  const { proposal, proposed_cards: cards, driver } = loop;
  if (proposal.length === 0) return null;
  const answers = driver ? (
    <small>Answer in the chat</small>
  ) : (
    <span class="toolbar">
      <button type="button" class="button" onClick={() => onStart('change')}>
        Change…
      </button>
      <button type="button" class="button primary" onClick={() => onStart('start')}>
        Accept…
      </button>
    </span>
  );
  return (
    <Panel title="The agent's proposal" aside={answers}>
      {cards.map(({ title, key, body, verify, after = [] }, index) => (
        <div key={index} class="planned">
          <small>{key ?? index + 1}</small>
          <div class="grow">
            <strong>
              <Inline text={title} />
            </strong>
            {after.length > 0 && <small> after {after.join(', ')}</small>}
            {body && <Prose text={body} />}
            {verify && (
              <p class="muted">
                Proof: <code>{verify}</code>
              </p>
            )}
          </div>
        </div>
      ))}
      <p class="planned muted">The goal is met when these pass:</p>
      {proposal.map((criterion) => (
        <Criterion key={criterion.command} {...criterion} checked open={criterion.output !== ''} />
      ))}
    </Panel>
  );
}
