import type { JSX } from 'preact';
import type { LoopSummary, RepositoryView } from '../server/loops.ts';
import type { Live } from './live.ts';
import { Icon } from './parts/icon.tsx';
import { linkTo, NEW_GOAL } from './route.ts';
import { switchTheme } from './theme.ts';
import { needsOf, stateOf } from './words.ts';

const CONNECTION = { opening: 'Connecting', open: 'Live', lost: 'Offline', refused: 'Offline' };

function LoopLink({ loop, current }: { loop: LoopSummary; current: boolean }): JSX.Element {
  const { label, tone } = 'error' in loop ? { label: 'Cannot be read', tone: 'bad' } : stateOf(loop);
  const needs = 'error' in loop ? 0 : needsOf(loop);
  return (
    <a href={linkTo(loop.project)} aria-current={current && 'page'}>
      <span class={`dot ${tone}`} />
      <span class="grow">
        <strong>{loop.project}</strong>
        <small>{label}</small>
      </span>
      {needs > 0 && (
        <span class="count" title="Waiting for you">
          {needs}
        </span>
      )}
    </a>
  );
}

interface Props {
  live: Live;
  current: string;
  repository: RepositoryView | undefined;
}

export function Sidebar({ live: { loops = [], connection }, current, repository }: Props): JSX.Element {
  return (
    <aside class="sidebar">
      <div class="brand">
        <span class="logo">
          <Icon name="logo" />
        </span>
        <span class="grow">
          <strong>goal-loop</strong>
          <small>{repository?.name}</small>
        </span>
      </div>
      <nav aria-label="Loops">
        {loops.map((loop) => (
          <LoopLink key={loop.project} loop={loop} current={loop.project === current} />
        ))}
        <a class="new" href={linkTo(NEW_GOAL)} aria-current={current === NEW_GOAL && 'page'}>
          <Icon name="plus" /> New goal
        </a>
      </nav>
      <footer>
        <span class={`dot ${connection === 'open' ? 'good' : 'bad'}`} />
        <small class="grow">{CONNECTION[connection]}</small>
        <button type="button" class="bare" aria-label="Switch between light and dark" onClick={switchTheme}>
          <Icon name="theme" />
        </button>
      </footer>
    </aside>
  );
}
