import type { JSX } from 'preact';
import { useEffect, useErrorBoundary } from 'preact/hooks';
import type { RepositoryView } from '../server/loops.ts';
import { useFetched } from './api.ts';
import { NewGoal } from './forms/new-goal.tsx';
import { type Live, useLive } from './live.ts';
import { LoopPage } from './loop-page.tsx';
import { Empty, Problem } from './parts/panel.tsx';
import { Toasts } from './parts/toasts.tsx';
import { linkTo, NEW_GOAL, type Route, useRoute } from './route.ts';
import { Sidebar } from './sidebar.tsx';
import { needsOf, stateOf } from './words.ts';

const OFFLINE: Partial<Record<Live['connection'], string>> = {
  lost: 'The server does not answer, so this may be out of date. Trying again…',
  refused: 'The server was started again, with a new token. Open the URL that goal-loop serve printed.',
};

function Content({
  live,
  route,
  repository,
}: {
  live: Live;
  route: Route;
  repository: RepositoryView;
}): JSX.Element | null {
  const [crash] = useErrorBoundary();
  const { loops, loop, cards, events } = live;
  if (crash) return <Problem text={`The page hit a bug. Please report it, and reload. ${crash}`} />;
  if (route.project === NEW_GOAL) return <NewGoal repository={repository} first={loops?.length === 0} />;
  if (!route.project || live.project !== route.project || loop === undefined) return null;
  if (loop) return <LoopPage key={loop.project} {...{ loop, cards, events, route, repository }} />;
  const summary = loops?.find(({ project }) => project === route.project);
  return summary && 'error' in summary ? (
    <Empty icon="alert" title={`${route.project} cannot be read`}>
      {summary.error}
    </Empty>
  ) : (
    <Empty icon="logo" title={`There is no loop named ${route.project}`}>
      It may have been finished. Choose another, or <a href={linkTo(NEW_GOAL)}>set a new goal</a>.
    </Empty>
  );
}

export function App(): JSX.Element {
  const route = useRoute();
  const live = useLive(route.project);
  const { data: repository } = useFetched<RepositoryView>('/repository', String(live.loops !== undefined));
  const { loops, loop, connection } = live;
  useEffect(() => {
    if (route.project || !loops || !repository) return;
    const first = loops.find((each) => 'driver' in each && each.driver) ?? loops[0];
    location.replace(linkTo(repository.project ?? first?.project ?? NEW_GOAL));
  }, [route.project, loops, repository]);
  useEffect(() => {
    const needs = loop && needsOf(loop) > 0 ? `(${needsOf(loop)}) ` : '';
    document.title = loop ? `${needs}${loop.project}: ${stateOf(loop).label} · goal-loop` : 'goal-loop';
  }, [loop]);
  return (
    <div class="shell" data-connection={connection}>
      <Sidebar live={live} current={route.project} repository={repository} />
      <main>
        <div class="trouble">
          <Problem text={OFFLINE[connection] ?? live.error} />
        </div>
        {repository && <Content live={live} route={route} repository={repository} />}
      </main>
      <Toasts />
    </div>
  );
}
