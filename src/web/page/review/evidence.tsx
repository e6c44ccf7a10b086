import type { ComponentChildren, JSX } from 'preact';
import type { CardDetail } from '../../../app/views/cards.ts';
import type { Feedback } from '../../../app/views/review/feedback.ts';
import type { ReviewItem } from '../../../app/views/review/review.ts';
import { pathOf, urlOf } from '../api.ts';
import { FeedbackNote } from '../diff/lines.tsx';
import { Icon } from '../parts/icon.tsx';
import { Inline } from '../parts/prose.tsx';
import { linkTo } from '../route.ts';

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

interface Props<Card = ReviewItem> {
  project: string;
  card: Card;
}

export function Objections({ project, card: { doubts, objections, feedback } }: Props): JSX.Element {
  return (
    <>
      {doubts.map((doubt) => (
        <Finding key={doubt} title={feedback?.state === 'waits' ? 'For you to decide' : 'Doubt'} text={doubt} />
      ))}
      {objections.map((each) => (
        <div key={each.card} class="callout warn">
          <Icon name="speak" />
          <span>
            <FeedbackNote project={project} feedback={each} />
          </span>
        </div>
      ))}
    </>
  );
}

/** What the reviewer saw, unless the proof says that already, and its picture. */
export function ReviewersWord({ project, card: { id, proof, reviewer } }: Props): JSX.Element | null {
  if (!reviewer) return null;
  const picture = urlOf(pathOf(project, 'cards', id, 'screenshot'));
  return (
    <>
      {!proof.includes(reviewer.evidence) && (
        <p class="muted">
          The reviewer: <Inline text={reviewer.evidence} />
        </p>
      )}
      {reviewer.screenshot && (
        <a class="screenshot" href={picture} target="_blank" rel="noreferrer">
          <img src={picture} loading="lazy" alt={`What the reviewer saw of card ${id}`} />
        </a>
      )}
    </>
  );
}

const FEEDBACK_STATES: Record<Feedback['state'], string> = {
  open: 'The agent is to work on this.',
  waits: '',
  fixed: 'The agent has changed the code for it.',
  dismissed: 'You dismissed this, and the report says so.',
};

function AboutFeedback({ project, feedback: { state, about } }: { project: string; feedback: Feedback }): JSX.Element {
  return (
    <p class="muted">
      {FEEDBACK_STATES[state]} {about.length > 0 && 'It is about the work of '}
      {about.map((id, index) => [
        index > 0 && ', ',
        <a key={id} href={linkTo(project, 'review', id)}>
          card {id}
        </a>,
      ])}
    </p>
  );
}

export function Evidence({ project, card }: Props<CardDetail>): JSX.Element {
  const { proof, proven, tests, question, feedback } = card;
  const files = [...new Set(tests.flatMap(({ file }) => file ?? []))];
  return (
    <>
      {question && <Finding title="The agent says that a test is wrong" text={question.reason} />}
      <Objections project={project} card={card} />
      {feedback && <AboutFeedback project={project} feedback={feedback} />}
      {!question && (!feedback || feedback.state === 'fixed') && (
        <Finding title={proven ? 'Proof' : 'Unproven'} good={proven} text={proof || 'This card is not finished.'}>
          {files.length > 0 && <p class="muted">In {files.join(', ')}</p>}
        </Finding>
      )}
      <ReviewersWord project={project} card={card} />
    </>
  );
}
