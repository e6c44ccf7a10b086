import type { JSX } from 'preact';
import type { LoopView } from '../../../app/views/loop.ts';
import { Icon } from '../parts/icon.tsx';
import { Panel } from '../parts/panel.tsx';
import { criteriaWords } from '../words.ts';

export function Criterion({
  command,
  label,
  passed,
  checked,
  pending,
  output,
  open,
}: LoopView['dod'][number] & { open?: boolean }): JSX.Element {
  const [tone, icon, word] = passed
    ? (['good', 'check', 'passes'] as const)
    : checked
      ? (['bad', 'cross', 'fails'] as const)
      : pending
        ? (['busy', 'clock', 'pending'] as const)
        : (['quiet', 'dash', 'not run yet'] as const);
  // A test runner's verdict comes last.
  const showEnd = ({ currentTarget }: Event): void =>
    (currentTarget as HTMLElement).querySelector('pre')?.scrollTo(0, output.length * 100);
  return (
    <details class="criterion" {...(open && { open })} onToggle={showEnd}>
      <summary>
        <span class={`mark ${tone}`} role="img" aria-label={word}>
          <Icon name={icon} />
        </span>
        <span class="grow">
          <span class="code">{command}</span>
          {label && <small>{label}</small>}
        </span>
        <Icon name="chevron" />
      </summary>
      <pre>{output.trim() || (checked ? 'It printed nothing.' : 'It has not been run yet.')}</pre>
    </details>
  );
}

export function Criteria({ loop: { dod } }: { loop: LoopView }): JSX.Element {
  const { passing, notRun } = criteriaWords(dod);
  return (
    <Panel
      title="Definition of Done"
      aside={<small>{[passing && `${passing} pass`, notRun].filter(Boolean).join(', ')}</small>}
    >
      {dod.map((criterion) => (
        <Criterion key={criterion.command} {...criterion} />
      ))}
      {dod.length === 0 && <p class="now muted">No criteria yet. Once started, the agent proposes some.</p>}
    </Panel>
  );
}
