import { useEffect, useState } from 'preact/hooks';

export const TABS = ['overview', 'board', 'review', 'cycles'] as const;
export type Tab = (typeof TABS)[number];

/** No project can have this name. */
export const NEW_GOAL = '+';

export interface Route {
  project: string;
  tab: Tab;
  /** A card in review, or a cycle. */
  id?: number | undefined;
  /** In review: the whole branch. */
  isDiff: boolean;
}

export function linkTo(project: string, tab?: Tab, id?: number | 'diff'): string {
  const parts = [project === NEW_GOAL ? project : encodeURIComponent(project), tab, id];
  return `#/${parts.filter(Boolean).join('/')}`;
}

function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

function currentRoute(): Route {
  const [, project = '', tab, id] = location.hash.split('/');
  return {
    project: decoded(project),
    tab: TABS.find((name) => name === tab) ?? 'overview',
    id: Number(id) || undefined,
    isDiff: id === 'diff',
  };
}

export function useRoute(): Route {
  const [route, setRoute] = useState(currentRoute);
  useEffect(() => {
    const follow = (): void => setRoute(currentRoute());
    addEventListener('hashchange', follow);
    follow();
    return () => removeEventListener('hashchange', follow);
  }, []);
  return route;
}
