import type { ComponentChildren, JSX } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { Icon, type IconName } from './icon.tsx';
import { toast } from './toasts.tsx';

/** `isWarning` where the work was done, and the outcome is not what the person hoped. */
export type Work = () => Promise<{ message?: string; isWarning?: boolean } | undefined>;

export function announce(answer: Awaited<ReturnType<Work>>): void {
  toast(answer?.message, answer?.isWarning ? 'warn' : 'good');
}

/** Does the work, and shows what the server said to it. */
export function report(work: Work): Promise<void> {
  return work().then(announce, (error: Error) => toast(error.message, 'bad'));
}

interface Props {
  work: Work;
  icon?: IconName;
  kind?: string;
  children: ComponentChildren;
}

/** Where a button that has the focus goes away, the nearest thing around it that stays gets the focus. */
function passFocusOn(button: HTMLElement | null): void {
  if (!button || document.activeElement !== button) return;
  const around: HTMLElement[] = [];
  for (let element = button.parentElement; element; element = element.parentElement) around.push(element);
  queueMicrotask(() => {
    const place = around.find((element) => element.isConnected && element.matches('details, section, main'));
    if (!place || document.activeElement !== document.body) return;
    const target = place.querySelector<HTMLElement>(':scope > summary') ?? Object.assign(place, { tabIndex: -1 });
    target.focus({ preventScroll: true });
  });
}

export function Action({ work, icon, kind = '', children }: Props): JSX.Element {
  const [busy, setBusy] = useState(false);
  const button = useRef<HTMLButtonElement>(null);
  useLayoutEffect(() => {
    const element = button.current;
    return () => passFocusOn(element);
  }, []);
  async function act(event: MouseEvent): Promise<void> {
    // The second click of a double click would land on the next card's button.
    if (busy || event.detail > 1) return;
    setBusy(true);
    await report(work);
    setBusy(false);
  }
  return (
    <button ref={button} type="button" class={`button ${kind}`} aria-busy={busy} onClick={act}>
      {icon && <Icon name={icon} />}
      {children}
    </button>
  );
}
