import type { JSX } from 'preact';
import { Inline, Prose } from '../parts/prose.tsx';
import { clock } from '../words.ts';

const FINDING_FENCE = /^<!-- (?:end of )?finding -->$/gm;
/** One of the loop's notes: a dated line, and the words quoted under it. */
const NOTE = /^(\d{4}-\d\d-\d\dT[\d:]{8}Z) (cycle-\d+|loop): (.*)((?:\r?\n>.*)*)/gm;

/** A card's own text, and under it the loop's notes as its history. */
export function CardBody({ body }: { body: string }): JSX.Element {
  const notes = [...body.matchAll(NOTE)];
  return (
    <>
      <Prose text={body.replace(NOTE, '').replace(FINDING_FENCE, '')} />
      {notes.length > 0 && (
        <ol class="notes" aria-label="History">
          {notes.map(([, at = '', by = '', line = '', quote], index) => (
            <li key={index}>
              <small>
                {clock(at)} {by !== 'loop' && `· ${by.replace('-', ' ')}`}
              </small>
              <Inline text={line} />
              {quote && <p class="muted">{quote.replace(/^> ?/gm, '').trim()}</p>}
            </li>
          ))}
        </ol>
      )}
    </>
  );
}
