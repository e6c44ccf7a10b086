import type { ComponentChildren, JSX } from 'preact';
import { useId, useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Work } from './action.tsx';
import { Icon } from './icon.tsx';
import { Problem } from './panel.tsx';
import { toast } from './toasts.tsx';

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

const drafts = new Map<string, Record<string, string>>();

const textFields = (form: HTMLFormElement | null): TextField[] => [
  ...(form?.querySelectorAll<TextField>('textarea, input[type=text]') ?? []),
];

/** A refusal shows in the form, and what was typed stays. */
export function Form({ submit, other, onSubmit, onDone, draft, children }: FormProps): JSX.Element {
  const [state, setState] = useState<{ busy?: boolean; error?: string }>({});
  const form = useRef<HTMLFormElement>(null);
  useLayoutEffect(() => {
    for (const field of textFields(form.current)) field.value = drafts.get(draft ?? '')?.[field.name] ?? field.value;
  }, [draft]);
  function keepDraft({ target }: Event): void {
    const { name, value } = target as TextField;
    if (draft) drafts.set(draft, { ...drafts.get(draft), [name]: value });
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
      toast((await onSubmit(Object.fromEntries(values)))?.message);
      setState({});
      drafts.delete(draft ?? '');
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
      {children}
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

interface FieldProps {
  label: string;
  name: string;
  hint?: string;
  placeholder?: string;
  initial?: string | number | undefined;
  /** Makes it a text area. */
  rows?: number;
  /** Makes it a number. */
  step?: number;
  code?: boolean;
  required?: boolean;
  focus?: boolean;
}

export function Field({ label, hint, rows, step, code, focus, initial, ...rest }: FieldProps): JSX.Element {
  const id = useId();
  const [first] = useState(`${initial ?? ''}`);
  const shared = {
    ...rest,
    id,
    defaultValue: first,
    class: code ? 'code' : '',
    spellcheck: !code,
    'data-focus': focus,
  };
  const described = { ...shared, 'aria-describedby': hint && `${id}-hint` };
  return (
    <div class="field">
      <label for={id}>{label}</label>
      {rows && <textarea {...described} rows={rows} />}
      {step && <input {...described} type="number" min={step} max={100_000} step={step === 1 ? 1 : 'any'} />}
      {!rows && !step && <input {...described} type="text" autocomplete="off" />}
      {hint && <small id={`${id}-hint`}>{hint}</small>}
    </div>
  );
}

interface ChoiceProps {
  label: string;
  name: string;
  options: { value: string; label: string; disabled?: boolean }[];
  initial?: string | undefined;
  onChange?(value: string): void;
}

export function Choice({ label, name, options, initial, onChange }: ChoiceProps): JSX.Element {
  const id = useId();
  const [value, setValue] = useState(options.find((option) => option.value === initial)?.value ?? options[0]?.value);
  function choose({ currentTarget }: Event): void {
    const chosen = (currentTarget as HTMLSelectElement).value;
    setValue(chosen);
    onChange?.(chosen);
  }
  return (
    <div class="field">
      <label for={id}>{label}</label>
      <span class="select">
        <select id={id} name={name} value={value} onChange={choose}>
          {options.map((option) => (
            <option key={option.value} value={option.value} disabled={option.disabled}>
              {option.label}
            </option>
          ))}
        </select>
        <Icon name="chevron" />
      </span>
    </div>
  );
}

export function Tick({
  name,
  initial,
  children,
}: {
  name: string;
  initial?: boolean | undefined;
  children: ComponentChildren;
}): JSX.Element {
  return (
    <label class="tick">
      <input type="checkbox" name={name} defaultChecked={initial} />
      <span>{children}</span>
    </label>
  );
}
