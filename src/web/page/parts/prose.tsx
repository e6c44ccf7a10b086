import type { JSX } from 'preact';

const FENCED = /^(`{3,})([^\n`]*)\n([\s\S]*?)\n\1`*[ \t]*$/m;
const MOST_CHARACTERS = 100_000;

/** Shows code spans as code. Nothing else in the text means anything: no link, no image, no HTML. */
export function Inline({ text }: { text: string }): JSX.Element {
  return <>{text.split(/`([^`\n]+)`/).map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part))}</>;
}

export function Prose({ text }: { text: string }): JSX.Element {
  const shown = text.length > MOST_CHARACTERS ? `${text.slice(0, MOST_CHARACTERS)}…` : text;
  // Each block adds its three groups between two runs of prose.
  const parts = shown.replaceAll('\r\n', '\n').split(FENCED);
  return (
    <div class="prose">
      {parts.map((part, index) => {
        if (index % 4 === 3) {
          return (
            <pre key={index} data-label={parts[index - 1]?.trim() === 'verify' ? 'Proof' : undefined}>
              {part}
            </pre>
          );
        }
        return index % 4 === 0 && part.trim() ? (
          <p key={index}>
            <Inline text={part.trim()} />
          </p>
        ) : null;
      })}
    </div>
  );
}
