import { rounded } from '../../checks/score.ts';
import { howToGetBack } from '../../git/saves/saves.ts';
import type { Outcome } from '../../state/verdict.ts';
import { plainReason } from '../../state/verdict.ts';
import { count, oneLine, plain } from '../../system/text.ts';
import { dollars } from '../views/cost.ts';
import type { CycleEvent, LoopEvent } from '../views/events.ts';
import { bold, cyan, dim, green, red, yellow } from './style.ts';

const OUTCOMES: Record<Outcome, [sign: string, paint: (text: string) => string]> = {
  kept: ['✓', green],
  repair: ['↻', yellow],
  waiting: ['…', cyan],
  rejected: ['✗', red],
  interrupted: ['■', yellow],
  error: ['✗', red],
  unchanged: ['·', dim],
};

const CARD_ACTIONS = {
  review: 'goes to review',
  reopened: 'is open again',
  blocked: 'is blocked',
  approved: 'is approved',
  'sent-back': 'is sent back',
  doubt: 'has a doubt',
};

/** The local time of day, with the date where that is not today. */
export function clockTime(at: string | number): string {
  const date = new Date(at);
  const time = date.toTimeString().slice(0, 8);
  return date.toDateString() === new Date().toDateString() ? time : `${date.toDateString().slice(4, 10)} ${time}`;
}

function verdictLines(event: CycleEvent, numbered: boolean): string[] {
  const [sign, paint] = OUTCOMES[event.outcome];
  const facts = [
    event.commit?.slice(0, 7),
    event.score !== null && `score ${rounded(event.score)}`,
    event.cost_usd && dollars(event.cost_usd),
  ].filter(Boolean);
  const which = numbered ? `cycle ${event.cycle} ` : '';
  return [
    `  ${paint(`${sign} ${which}${event.outcome}`)}  ${plain(plainReason(event.reason))}${facts.length > 0 ? dim(`  (${facts.join(', ')})`) : ''}`,
    ...event.doubts.map((doubt) => `    ${yellow('doubt')}  ${plain(doubt)}`),
    ...event.notes.map((note) => dim(`    ${plain(note)}`)),
    ...(event.saved && event.outcome !== 'kept'
      ? [dim(`    saved; to get it back: ${howToGetBack(event.saved)}`)]
      : []),
  ];
}

/** Turns events, in their order, into the lines that `run` and `log` print. */
export class EventPrinter {
  private several = false;

  lines(event: LoopEvent): string[] {
    switch (event.type) {
      case 'start':
        return [dim(`${clockTime(event.at)} started ${event.driver === 'chat' ? 'in a chat' : `with ${event.agent}`}`)];
      case 'open':
        this.several ||= event.worker > 1;
        return [
          `${dim(clockTime(event.at))} ${bold(`cycle ${event.cycle}`)}  ${event.card === null ? '' : `card ${event.card}: `}${oneLine(event.title)}`,
        ];
      case 'cycle':
        return verdictLines(event, this.several);
      case 'check': {
        const tests = event.failing_tests ? `, ${count(event.failing_tests, 'test')} failing` : '';
        return event.criteria > 0 ? [dim(`  criteria passed: ${event.passed} of ${event.criteria}${tests}`)] : [];
      }
      case 'card': {
        const paint = event.action === 'blocked' || event.action === 'doubt' ? yellow : cyan;
        return [
          `  ${paint(`→ card ${event.card} ${CARD_ACTIONS[event.action]}`)}${event.message && `: ${oneLine(event.message, 600)}`}`,
        ];
      }
      case 'wait':
        return [
          `${dim(clockTime(event.at))} ${yellow(plain(event.message))}${event.until ? ` Waiting until ${clockTime(event.until)}.` : ''}`,
        ];
      case 'note':
        return plain(event.message)
          .split('\n')
          .map((line, index) => (index === 0 ? `  ${yellow('!')} ${line}` : `    ${line}`));
      case 'end':
        return [`${dim(clockTime(event.at))} ${bold('ended')}  ${plain(event.message)}`];
    }
  }
}
