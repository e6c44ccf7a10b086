import { Fragment, type JSX } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import type { DoubtedLine } from '../../../app/views/change.ts';
import { Icon } from '../parts/icon.tsx';
import { Inline } from '../parts/prose.tsx';
import { count } from '../words.ts';
import { colourLines } from './colour.ts';

const LINES_AT_ONCE = 500;
const SIGNS = { added: '+', removed: '−', same: '', note: '' };
/** Characters that hide text or turn it around, and so could make a change look like another. */
const UNSEEN = /[^\P{Cc}\t]|[\u200b\u202a-\u202e\u2066-\u2069]/gu;

export function visible(text: string): string {
  const name = (sign: string): string => `<U+${sign.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}>`;
  return text.replace(/\r$/, '').replace(UNSEEN, name);
}

export function Lines({ path, lines }: { path: string; lines: DoubtedLine[] }): JSX.Element {
  const [most, setMost] = useState(Math.max(LINES_AT_ONCE, lines.findLastIndex(({ doubts }) => doubts) + 10));
  const shown = useMemo(() => lines.slice(0, most), [lines, most]);
  const coloured = useMemo(() => colourLines(path, shown), [path, shown]);
  return (
    <>
      {shown.map((line, index) => (
        <Fragment key={index}>
          <div class={`diff-line ${line.kind}`}>
            <span>{line.before}</span>
            <span>{line.after}</span>
            <span>{SIGNS[line.kind]}</span>
            <span>
              {(coloured.get(line) ?? [[line.text]]).map(([text, kind], at) =>
                kind ? (
                  <span key={at} data-token={kind}>
                    {visible(text)}
                  </span>
                ) : (
                  visible(text)
                ),
              )}
            </span>
          </div>
          {line.doubts?.map((doubt) => (
            <p key={doubt} class="callout warn line-doubt">
              <Icon name="alert" />
              <span>
                <Inline text={doubt} />
              </span>
            </p>
          ))}
        </Fragment>
      ))}
      {lines.length > most && (
        <button type="button" class="more" onClick={() => setMost(most + 4 * LINES_AT_ONCE)}>
          {count(lines.length - most, 'more line')}
        </button>
      )}
    </>
  );
}
