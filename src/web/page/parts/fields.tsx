import type { ComponentChildren, JSX } from 'preact';
import { useId, useLayoutEffect, useState } from 'preact/hooks';
import { useDrafted } from './drafts.ts';
import { Icon } from './icon.tsx';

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
  /** Values to choose from, beside any that is typed. */
  offers?: string[] | undefined;
  /** Hears of its first value, and of each change. */
  onValue?(value: string): void;
}

export function Field({
  label,
  hint,
  rows,
  step,
  code,
  focus,
  initial,
  offers,
  onValue,
  ...rest
}: FieldProps): JSX.Element {
  const id = useId();
  const [first] = useState(useDrafted(rest.name) ?? `${initial ?? ''}`);
  useLayoutEffect(() => onValue?.(first), []);
  const shared = {
    ...rest,
    id,
    defaultValue: first,
    class: code ? 'code' : '',
    spellcheck: !code,
    'data-focus': focus,
    onInput: ({ currentTarget }: Event) => onValue?.((currentTarget as HTMLInputElement).value),
  };
  const described = { ...shared, 'aria-describedby': hint && `${id}-hint` };
  return (
    <div class="field">
      <label for={id}>{label}</label>
      {rows && <textarea {...described} rows={rows} />}
      {step && <input {...described} type="number" min={step} max={100_000} step={step === 1 ? 1 : 'any'} />}
      {!rows && !step && <input {...described} type="text" autocomplete="off" list={offers && `${id}-offers`} />}
      {offers && (
        <datalist id={`${id}-offers`}>
          {offers.map((offer) => (
            <option key={offer} value={offer} />
          ))}
        </datalist>
      )}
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
  const wanted = useDrafted(name) ?? initial;
  const [value, setValue] = useState(
    options.find((option) => option.value === wanted)?.value ?? options[0]?.value ?? '',
  );
  useLayoutEffect(() => onChange?.(value), [value]);
  return (
    <div class="field">
      <label for={id}>{label}</label>
      <span class="select">
        <select id={id} name={name} value={value} onInput={({ currentTarget }) => setValue(currentTarget.value)}>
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
  const [first] = useState(Boolean(useDrafted(name) ?? initial));
  return (
    <label class="tick">
      <input type="checkbox" name={name} defaultChecked={first} />
      <span>{children}</span>
    </label>
  );
}
