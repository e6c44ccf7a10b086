import type { JSX } from 'preact';
import type { LoopView } from '../../../app/views/loop.ts';
import { Panel } from '../parts/panel.tsx';
import { Inline, Prose } from '../parts/prose.tsx';
import { figure } from '../words.ts';

export function ReviewersFindings({ loop: { review } }: { loop: LoopView }): JSX.Element | null {
  if (!review) return null;
  const { commit, final, findings, problem } = review;
  const scope = `${final ? 'the whole diff' : 'the last step'}, at ${commit.slice(0, 7)}`;
  return (
    <Panel title="The reviewer" aside={<small>{scope}</small>}>
      {findings.map(({ title, body, file }, index) => (
        <div key={index} class="planned">
          <div class="grow">
            <strong>
              <Inline text={title} />
            </strong>{' '}
            {file && <code>{file}</code>}
            {body && <Prose text={body} />}
          </div>
        </div>
      ))}
      {findings.length === 0 && (
        <p class="planned muted">{problem ? `The work was not reviewed: ${problem}` : 'It found nothing missing.'}</p>
      )}
    </Panel>
  );
}

export function Score({ loop: { score } }: { loop: LoopView }): JSX.Element | null {
  if (!score) return null;
  return (
    <Panel title="Score" aside={<small>{`${figure(score.baseline)} → ${figure(score.best)}`}</small>}>
      <p class="now">
        {score.gain_text
          ? `A gain of ${score.gain_text}.`
          : 'The last commit has not been compared with the start yet.'}
      </p>
    </Panel>
  );
}
