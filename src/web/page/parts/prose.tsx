import markdownIt, { type Token } from 'markdown-it';
import { type ComponentChild, h, type JSX } from 'preact';
import { useMemo } from 'preact/hooks';

const MOST_CHARACTERS = 100_000;

/** Shows code spans as code. Nothing else in the text means anything: no link, no image, no HTML. */
export function Inline({ text }: { text: string }): JSX.Element {
  return <>{text.split(/`([^`\n]+)`/).map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part))}</>;
}

/** A story's or a task's id in its plan, before its title. */
export function PlanKey({ text }: { text: string | null | undefined }): JSX.Element | null {
  return text ? (
    <>
      <span class="badge quiet">{text}</span>{' '}
    </>
  ) : null;
}

/** Links, pictures, HTML and escapes are not read, so they show as they were typed. */
const parser = markdownIt('zero').enable([
  'heading',
  'list',
  'blockquote',
  'fence',
  'table',
  'hr',
  'newline',
  'emphasis',
  'backticks',
]);

function leafOf({ type, content, info, children }: Token): ComponentChild {
  if (type === 'inline') return elementsOf(children ?? []);
  if (type === 'fence') return <pre data-label={info.trim() === 'verify' ? 'Proof' : undefined}>{content}</pre>;
  if (type === 'code_inline') return <code>{content}</code>;
  if (type === 'hr') return <hr />;
  return type.endsWith('break') ? '\n' : content;
}

function wrapped(opening: Token, children: ComponentChild[]): ComponentChild {
  const { type, tag, markup, hidden } = opening;
  if (hidden) return children;
  // Underscores are more often a part of a name, as in __init__.py.
  if (markup.startsWith('_')) return [markup, children, markup];
  if (type === 'heading_open') return <p class="heading">{children}</p>;
  return h(tag, { start: opening.attrGet('start') ?? undefined } as object, children);
}

function elementsOf(tokens: Token[]): ComponentChild[] {
  const top: ComponentChild[] = [];
  const open: { token: Token; children: ComponentChild[] }[] = [];
  for (const token of tokens) {
    const closed = token.nesting < 0 && open.pop();
    if (token.nesting > 0) open.push({ token, children: [] });
    else (open.at(-1)?.children ?? top).push(closed ? wrapped(closed.token, closed.children) : leafOf(token));
  }
  return top;
}

export function Prose({ text }: { text: string }): JSX.Element {
  const shown = text.length > MOST_CHARACTERS ? `${text.slice(0, MOST_CHARACTERS)}…` : text;
  return <div class="prose">{useMemo(() => elementsOf(parser.parse(shown, {})), [shown])}</div>;
}
