import type { JSX } from 'preact';
import type { LoopView } from '../../../app/views/loop.ts';
import type { StartKind } from '../forms/start.tsx';
import { Panel } from '../parts/panel.tsx';
import { Inline, Prose } from '../parts/prose.tsx';
import { Criterion } from './criteria.tsx';

/** All that the person is asked to agree to. */
export function Proposal({ loop, onStart }: { loop: LoopView; onStart(kind: StartKind): void }): JSX.Element | null {
  const {
    proposal,
    proposed_cards: cards,
    proposed_requirements: requirements,
    proposed_services: services,
    proposed_calls: calls,
    database_hosts: hosts,
    driver,
  } = loop;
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
      {requirements.length > 0 && (
        <div class="planned">
          <div class="grow">
            <strong>What the goal asks</strong>
            {requirements.map((words) => (
              <p key={words}>
                <Inline text={words} />
              </p>
            ))}
          </div>
        </div>
      )}
      {cards.map(({ title, key, body, verify, mayEditTests, after = [] }, index) => (
        <div key={index} class="planned">
          <small>{[index + 1, key].filter(Boolean).join(' · ')}</small>
          <div class="grow">
            <strong>
              <Inline text={title} />
            </strong>
            {after.length > 0 && <small> after {after.join(', ')}</small>}
            {body && <Prose text={body} />}
            {mayEditTests && <p class="callout warn">It may remove or rewrite tests, and change how they are run.</p>}
            {verify && (
              <p class="muted">
                Proof: <code>{verify}</code>
              </p>
            )}
          </div>
        </div>
      ))}
      {calls && <p class="planned muted">{calls}</p>}
      {services.map(({ start }) => (
        <p key={start} class="planned muted">
          Started for the checks and the reviewer: <code>{start}</code>
        </p>
      ))}
      {hosts.length > 0 && (
        <p class="callout warn">
          That does not start while your .env names a database on {hosts.join(', ')}. If its data may be destroyed, list
          it under disposable_hosts in LOOP.md.
        </p>
      )}
      <p class="planned muted">The goal is met when these pass:</p>
      {proposal.map((criterion) => (
        <Criterion key={criterion.command} {...criterion} checked open={criterion.output !== ''} />
      ))}
    </Panel>
  );
}
