import type { ComponentChildren, JSX } from 'preact';
import { Icon, type IconName } from './icon.tsx';

interface Titled {
  title: string;
  children?: ComponentChildren;
}

export function Panel({ title, aside, children }: Titled & { aside?: ComponentChildren }): JSX.Element {
  return (
    <section class="panel" aria-label={title}>
      <header>
        <h2>{title}</h2>
        {aside}
      </header>
      {children}
    </section>
  );
}

export function Empty({ icon, title, children }: Titled & { icon: IconName }): JSX.Element {
  return (
    <div class="empty">
      <span class="mark large quiet">
        <Icon name={icon} />
      </span>
      <h2>{title}</h2>
      <p>{children}</p>
    </div>
  );
}

export function Problem({ text }: { text: string | null | undefined }): JSX.Element | null {
  return text ? (
    <p class="callout bad" role="alert">
      <Icon name="alert" />
      <span>{text}</span>
    </p>
  ) : null;
}
