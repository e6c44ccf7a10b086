import type { ComponentChildren, JSX } from 'preact';
import { useState } from 'preact/hooks';
import { Icon, type IconName } from './icon.tsx';
import { toast } from './toasts.tsx';

export type Work = () => Promise<{ message?: string } | undefined>;

/** Does the work, and shows what the server said to it. */
export function report(work: Work): Promise<void> {
  return work().then(
    (answer) => toast(answer?.message),
    (error: Error) => toast(error.message, true),
  );
}

interface Props {
  work: Work;
  icon?: IconName;
  kind?: string;
  children: ComponentChildren;
}

export function Action({ work, icon, kind = '', children }: Props): JSX.Element {
  const [busy, setBusy] = useState(false);
  async function act(event: MouseEvent): Promise<void> {
    // The second click of a double click would land on the next card's button.
    if (busy || event.detail > 1) return;
    setBusy(true);
    await report(work);
    setBusy(false);
  }
  return (
    <button type="button" class={`button ${kind}`} aria-busy={busy} onClick={act}>
      {icon && <Icon name={icon} />}
      {children}
    </button>
  );
}
