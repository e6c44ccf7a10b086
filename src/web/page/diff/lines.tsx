import type { ComponentChildren } from 'preact';
import { Fragment, type JSX } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import type { ShownLine } from '../../../app/views/diff/lines.ts';
import type { Feedback } from '../../../app/views/review/feedback.ts';
import { Icon } from '../parts/icon.tsx';
import { Inline } from '../parts/prose.tsx';
import { linkTo } from '../route.ts';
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

const SAYERS: Record<Feedback['by'], string> = { reviewer: 'The reviewer', comment: 'A comment' };

export function FeedbackNote({
  project,
  feedback: { card, by, title },
}: {
  project: string;
  feedback: Feedback;
}): JSX.Element {
  return (
    <>
      <strong>
        {SAYERS[by]} · <a href={linkTo(project, 'review', card)}>card {card}</a>
      </strong>
      <Inline text={title} />
    </>
  );
}

function Note({ children }: { children: ComponentChildren }): JSX.Element {
  return (
    <p class="callout warn line-doubt">
      <Icon name="alert" />
      <span>{children}</span>
    </p>
  );
}

/** The keyboard stops at the first line of each card's run. */
function CardOfLine({
  project,
  cards: [card, ...others] = [],
  isFirst,
}: {
  project: string;
  cards: number[] | undefined;
  isFirst: boolean;
}): JSX.Element | null {
  if (!card) return null;
  return (
    <a
      class={`line-card ${isFirst ? 'first' : ''}`}
      href={linkTo(project, 'review', card)}
      tabIndex={isFirst ? 0 : -1}
      aria-label={`Card ${card}`}
    >
      #{card}
      {others.length > 0 && ` +${others.length}`}
    </a>
  );
}

interface Props {
  project: string;
  path: string;
  lines: ShownLine[];
  onComment: ((line: ShownLine) => void) | undefined;
}

export function Lines({ project, path, lines, onComment }: Props): JSX.Element {
  const [asked, setAsked] = useState(LINES_AT_ONCE);
  const most = Math.max(asked, lines.findLastIndex(({ doubts, feedback }) => doubts ?? feedback) + 10);
  const shown = useMemo(() => lines.slice(0, most), [lines, most]);
  const coloured = useMemo(() => colourLines(path, shown), [path, shown]);
  return (
    <>
      {shown.map((line, index) => (
        <Fragment key={index}>
          <div class={`diff-line ${line.kind}`}>
            <span>{line.before}</span>
            <span>{line.after}</span>
            {onComment && line.kind !== 'note' ? (
              <button
                type="button"
                tabIndex={-1}
                aria-label={`Comment on ${line.after ? '' : 'old '}line ${line.after ?? line.before}`}
                onClick={() => onComment(line)}
              >
                {SIGNS[line.kind]}
                <Icon name="speak" />
              </button>
            ) : (
              <span>{SIGNS[line.kind]}</span>
            )}
            <span class="line-text">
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
            <CardOfLine
              project={project}
              cards={line.cards}
              isFirst={`${line.cards}` !== `${shown[index - 1]?.cards}`}
            />
          </div>
          {line.doubts?.map((doubt) => (
            <Note key={doubt}>
              <Inline text={doubt} />
            </Note>
          ))}
          {line.feedback?.map((feedback) => (
            <Note key={feedback.card}>
              <FeedbackNote project={project} feedback={feedback} />
            </Note>
          ))}
        </Fragment>
      ))}
      {lines.length > most && (
        <button type="button" class="more" onClick={() => setAsked(most + 4 * LINES_AT_ONCE)}>
          {count(lines.length - most, 'more line')}
        </button>
      )}
    </>
  );
}
