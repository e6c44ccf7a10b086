import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { Icon } from './icon.tsx';

interface Toast {
  text: string;
  tone: 'good' | 'warn' | 'bad';
  stays: boolean;
}

const SHOWN_MS = 4000;

let show: ((toast: Toast) => void) | undefined;

export function toast(text: string | undefined, tone: Toast['tone'] = 'good', stays = tone !== 'good'): void {
  if (text) show?.({ text, tone, stays });
}

/** A failure or a warning stays until it is dismissed, or until something else has been done. */
export function Toasts(): JSX.Element {
  const [current, setCurrent] = useState<Toast | undefined>(undefined);
  show = (added) => {
    setCurrent(added);
    if (!added.stays) setTimeout(() => setCurrent((now) => (now === added ? undefined : now)), SHOWN_MS);
  };
  return (
    <div class="toasts" role="status">
      {current && (
        <div class={`toast ${current.tone}`}>
          <Icon name={current.tone === 'good' ? 'check' : 'alert'} />
          <span>{current.text}</span>
          <button type="button" class="bare" aria-label="Dismiss" onClick={() => setCurrent(undefined)}>
            <Icon name="cross" />
          </button>
        </div>
      )}
    </div>
  );
}
