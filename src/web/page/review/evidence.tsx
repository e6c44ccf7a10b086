import type { ComponentChildren, JSX } from 'preact';
import type { CardDetail } from '../../../app/views/cards.ts';
import { Icon } from '../parts/icon.tsx';
import { Inline } from '../parts/prose.tsx';

function Finding({
  title,
  good,
  text,
  children,
}: {
  title: string;
  good?: boolean;
  text: string;
  children?: ComponentChildren;
}): JSX.Element {
  return (
    <div class={`callout ${good ? 'good' : 'warn'}`}>
      <Icon name={good ? 'check' : 'alert'} />
      <span>
        <strong>{title}</strong>
        <Inline text={text} />
        {children}
      </span>
    </div>
  );
}

export function Evidence({ card: { proof, proven, doubts, tests, question } }: { card: CardDetail }): JSX.Element {
  const files = [...new Set(tests.flatMap(({ file }) => file ?? []))];
  return (
    <>
      {question ? (
        <Finding title="The agent says that a test is wrong" text={question.reason} />
      ) : (
        <Finding title={proven ? 'Proof' : 'Unproven'} good={proven} text={proof || 'This card is not finished.'}>
          {files.length > 0 && <p class="muted">In {files.join(', ')}</p>}
        </Finding>
      )}
      {doubts.map((doubt) => (
        <Finding key={doubt} title="Doubt" text={doubt} />
      ))}
    </>
  );
}
