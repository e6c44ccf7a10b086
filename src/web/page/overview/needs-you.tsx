import type { ComponentChildren, JSX } from 'preact';
import type { Synced } from '../../../app/sync.ts';
import type { Message } from '../../../system/messages.ts';
import { call, pathOf } from '../api.ts';
import type { LoopData } from '../live.ts';
import { onPage } from '../messages.ts';
import type { Work } from '../parts/action.tsx';
import { Action } from '../parts/action.tsx';
import { Icon, type IconName } from '../parts/icon.tsx';
import { Inline } from '../parts/prose.tsx';
import { linkTo } from '../route.ts';
import { count, type Tone } from '../words.ts';

const MOST_BLOCKED = 3;

interface NeedProps {
  icon: IconName;
  tone: Tone;
  title: string;
  text: Message;
  /** Commands, or lines of a diff. */
  lines?: string[];
  children?: ComponentChildren;
}

function Need({ icon, tone, title, text, lines, children }: NeedProps): JSX.Element {
  const kindOf = (line: string): string => ({ '+ ': 'added', '- ': 'removed' })[line.slice(0, 2)] ?? '';
  return (
    <li class={lines && 'whole'}>
      <span class={`mark large ${tone}`}>
        <Icon name={icon} />
      </span>
      <div class="grow">
        <strong>{title}</strong>
        <p class="muted">
          <Inline text={onPage(text)} />
        </p>
      </div>
      {children}
      {lines && (
        <pre>
          {lines.map((line, index) => (
            <div key={index} class={kindOf(line)}>
              {line}
            </div>
          ))}
        </pre>
      )}
    </li>
  );
}

async function sync(project: string): ReturnType<Work> {
  const { from, commit, conflicts, met, checked } = await call<Synced>('POST', pathOf(project, 'sync'));
  if (conflicts.length > 0)
    return { message: 'The merge conflicts, so it is now a card for the agent.', isWarning: true };
  if (!commit) return { message: 'There was nothing to merge.' };
  if (met) return { message: `Merged ${from}, and the Definition of Done passes.` };
  if (!checked) return { message: `Merged ${from}, and the next cycle checks it.` };
  return {
    message: `Merged ${from}, and the goal is not met on the merge. Press Start to have that worked on.`,
    isWarning: true,
  };
}

export function NeedsYou({ loop, cards, onStart }: Omit<LoopData, 'events'> & { onStart(): void }): JSX.Element {
  const { project, to_review: waiting, held, problems, warning_messages: warnings, reason, start_moved: moved } = loop;
  const message = loop.advice ?? loop.message;
  const questions = cards.filter(({ waits }) => waits === 'question');
  const blocked = loop.blocked.filter(({ id }) => !questions.some((card) => card.id === id));
  const doubts = cards.flatMap((card) => (card.waits ? card.doubts : [])).length;
  return (
    <ul class="needs" aria-label="Needs you">
      {reason === 'hold' && <Need icon="pause" tone="warn" title="The loop needs you" text={message} />}
      {reason === 'infra' && <Need icon="alert" tone="bad" title="A fault stopped the run" text={message} />}
      {warnings.map((warning) => (
        <Need key={onPage(warning)} icon="alert" tone="warn" title="About this run" text={warning} />
      ))}
      {problems.slice(0, 5).map((problem) => (
        <Need key={problem} icon="alert" tone="bad" title="Something cannot be read" text={problem} />
      ))}
      {reason === 'old_proposal' && (
        <Need icon="speak" tone="warn" title="The proposal is out of date" text={loop.advice?.problem ?? ''}>
          <button type="button" class="button" onClick={onStart}>
            Ask for another…
          </button>
        </Need>
      )}
      {moved?.card && (
        <Need
          icon="alert"
          tone="warn"
          title={`The merge of ${moved.branch} conflicts`}
          text={`The agent is to resolve that, as card ${moved.card}.${loop.driver ? '' : ' Press Start to have it done.'}`}
        />
      )}
      {moved && !moved.card && (
        <Need
          icon="alert"
          tone="warn"
          title={`${moved.branch} has ${count(moved.commits, 'new commit')}${moved.conflicts?.length ? ', and a merge conflicts' : ''}`}
          text="No check has seen the two branches together."
        >
          <Action work={() => sync(project)}>Merge it in</Action>
        </Need>
      )}
      {held.length > 0 && (
        <Need
          icon="alert"
          tone="warn"
          title="The checks were edited during a cycle"
          text="That may have been the agent, so the earlier ones still count. Adopt the change if it is yours, or undo it in the file."
          lines={held}
        >
          <Action work={() => call('POST', pathOf(project, 'revise'), { held })}>Adopt</Action>
        </Need>
      )}
      {questions.slice(0, MOST_BLOCKED).map(({ id, title }) => (
        <Need
          key={id}
          icon="speak"
          tone="warn"
          title="The agent says that a test is wrong"
          text={`Card ${id}: ${title}`}
        >
          <a class="button" href={linkTo(project, 'review', id)}>
            Decide
          </a>
        </Need>
      ))}
      {waiting > 0 && (
        <Need
          icon="eye"
          tone={doubts > 0 ? 'warn' : 'busy'}
          title={`${count(waiting, 'card waits', 'cards wait')} for your review`}
          text={
            doubts > 0 ? `With ${count(doubts, 'doubt')} that only you can judge.` : 'Only you move a card to done.'
          }
        >
          <a class="button" href={linkTo(project, 'review')}>
            Review
          </a>
        </Need>
      )}
      {blocked.slice(0, MOST_BLOCKED).map(({ id, title, reason }) => (
        <Need key={id} icon="blocked" tone="bad" title={`Card ${id} is blocked: ${title}`} text={reason}>
          <Action work={() => call('PATCH', pathOf(project, 'cards', id), { blocked: false })}>Unblock</Action>
        </Need>
      ))}
      {blocked.length > MOST_BLOCKED && (
        <Need
          icon="blocked"
          tone="bad"
          title={count(blocked.length - MOST_BLOCKED, 'more card is blocked', 'more cards are blocked')}
          text="Filter the board by `blocked`."
        >
          <a class="button" href={linkTo(project, 'board')}>
            Board
          </a>
        </Need>
      )}
    </ul>
  );
}
