import type { ComponentChildren, JSX } from 'preact';
import { useRef, useState } from 'preact/hooks';
import type { Work } from './action.tsx';
import { announce } from './action.tsx';
import { DraftName, forgetDraft, keepInDraft } from './drafts.ts';
import { Problem } from './panel.tsx';

/** By field name. One that was left empty is absent. */
export type Values = Record<string, string | undefined>;

interface FormProps {
  submit: string;
  /** The name of a second button, which sets the value `other`. */
  other?: string;
  onSubmit(values: Values): ReturnType<Work>;
  onDone?(): void;
  /** Under this name, what was typed outlasts the form until it is sent. */
  draft?: string;
  children: ComponentChildren;
}

type TextField = HTMLInputElement | HTMLTextAreaElement;

const textFields = (form: HTMLFormElement | null): TextField[] => [
  ...(form?.querySelectorAll<TextField>('textarea, input[type=text]') ?? []),
];

/** A refusal shows in the form, and what was typed stays. */
export function Form({ submit, other, onSubmit, onDone, draft, children }: FormProps): JSX.Element {
  const [state, setState] = useState<{ busy?: boolean; error?: string }>({});
  const form = useRef<HTMLFormElement>(null);
  function keepDraft({ target }: Event): void {
    const { name, value, type, checked } = target as HTMLInputElement;
    if (draft) keepInDraft(draft, name, type === 'checkbox' && !checked ? '' : value);
  }
  async function send(event: SubmitEvent): Promise<void> {
    event.preventDefault();
    if (state.busy) return;
    const blank = textFields(form.current).find(({ required, value }) => required && !value.trim());
    if (blank) return setState({ error: `Fill in "${blank.labels?.[0]?.textContent}".` });
    const entries = [...new FormData(event.target as HTMLFormElement, event.submitter)];
    const values = entries.map(([name, value]) => [name, String(value).trim() || undefined]);
    setState({ busy: true });
    try {
      announce(await onSubmit(Object.fromEntries(values)));
      setState({});
      if (draft) forgetDraft(draft);
      onDone?.();
    } catch (error) {
      setState({ error: (error as Error).message });
    }
  }
  function sendOnControlEnter({ key, ctrlKey, metaKey, currentTarget }: KeyboardEvent): void {
    if (key === 'Enter' && (ctrlKey || metaKey)) (currentTarget as HTMLFormElement).requestSubmit();
  }
  return (
    <form ref={form} onInput={keepDraft} onSubmit={send} onKeyDown={sendOnControlEnter}>
      <DraftName.Provider value={draft}>{children}</DraftName.Provider>
      <Problem text={state.error} />
      <footer>
        <button type="submit" class="button primary" aria-busy={state.busy}>
          {submit}
        </button>
        {other && (
          <button type="submit" class="button" name="other" value="on">
            {other}
          </button>
        )}
      </footer>
    </form>
  );
}
