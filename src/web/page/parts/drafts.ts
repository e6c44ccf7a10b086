import { createContext } from 'preact';
import { useContext } from 'preact/hooks';

/* What was typed into a form outlasts it, in this tab, until it is sent or given up. */

/** The name of the draft that the form around a field keeps, if it keeps one. */
export const DraftName = createContext<string | undefined>(undefined);

function readDraft(draft: string): Record<string, string> {
  return JSON.parse(sessionStorage.getItem(draft) ?? '{}');
}

export function keepInDraft(draft: string, name: string, value: string): void {
  sessionStorage.setItem(draft, JSON.stringify({ ...readDraft(draft), [name]: value }));
}

export function forgetDraft(draft: string): void {
  sessionStorage.removeItem(draft);
}

export function useDrafted(name: string): string | undefined {
  const draft = useContext(DraftName);
  return draft === undefined ? undefined : readDraft(draft)[name];
}
