import { isWork, redBeforeCards } from '../../cards/kinds.ts';
import { rounded } from '../../checks/score.ts';
import { suggestionFiles } from '../../config/notes.ts';
import type { Loop } from '../../loop/loop.ts';
import { selectorOf } from '../../state/locate.ts';
import { formatDuration } from '../../system/duration.ts';
import { count, listSome, oneLine, plain, shellWord } from '../../system/text.ts';
import type { StartMoved } from '../views/branch.ts';
import { movedWords } from '../views/branch.ts';
import { dollars, tokenWords } from '../views/cost.ts';
import type { Status } from '../views/status.ts';
import type { GoalVerdict } from '../views/verdict.ts';
import { verdictOnGoal } from '../views/verdict.ts';
import { clockTime } from './events.ts';
import { bold, cyan, dim, green, red, tick, yellow } from './style.ts';

/** The status's `reason`, where its message does not make that plain. */
const REASONS: Record<string, string> = { hold: 'stuck', limit: 'usage limit', infra: 'a fault' };

function headline(status: Status): string {
  const { project, state, reason, message, until, crashed } = status;
  const paint =
    crashed || reason === 'infra' ? red : verdictOnGoal(status) === 'met' ? green : state === 'running' ? cyan : yellow;
  const words = crashed ? 'runner dead' : reason && REASONS[reason] ? `${state} (${REASONS[reason]})` : state;
  return `${bold(project)}  ${paint(words)}  ${plain(message)}${until ? ` Until ${clockTime(until)}.` : ''}`;
}

function figures(status: Status): string {
  const {
    cycles,
    calls,
    kept,
    cost_usd,
    cost_per_kept_step_usd: each,
    turns_of_unknown_cost: unknown,
    branch,
  } = status;
  return [
    `${count(cycles, 'cycle')}, ${kept} kept${branch ? ` on ${branch}` : ''}`,
    calls > cycles && count(calls, 'call'),
    tokenWords(status),
    cost_usd > 0 && `${dollars(cost_usd)}${each ? `, ${dollars(each)} for each kept step` : ''}`,
    unknown > 0 && `${count(unknown, 'turn')} of unknown cost`,
  ]
    .filter(Boolean)
    .join(' · ');
}

const MOST_OPEN_CARDS = 10;

/** What a run that has ended did not get to. */
export function leftUndone({ anchor, board, ledger }: Loop): string[] {
  const { frozen, delivered, requirements } = ledger.read();
  const open = board.list().cards.filter((card) => isWork(card, frozen) && !card.blocked);
  const old = redBeforeCards(board.list().cards, frozen).map(({ id }) => `card ${id}`);
  const waiting = suggestionFiles(anchor).filter((name) => !delivered.includes(name));
  return [
    ...open.slice(0, MOST_OPEN_CARDS).map(({ id, title }) => `Card ${id} is still open: ${oneLine(title, 80)}`),
    ...(open.length > MOST_OPEN_CARDS ? [`And ${open.length - MOST_OPEN_CARDS} more are open.`] : []),
    ...(old.length > 0
      ? [`Tests that failed before the run, and are no part of the goal, wait in backlog: ${listSome(old, 8)}.`]
      : []),
    ...requirements.flatMap(({ text, leftOut }) =>
      leftOut ? `The plan left out "${oneLine(text, 120)}": ${oneLine(leftOut)}` : [],
    ),
    ...waiting.map((name) => `No cycle has had your suggestion in suggestions/${oneLine(name)}.`),
  ];
}

/** While a run is under way, the reviewer may yet confirm them. */
function unprovenLines({ unproven_cards: cards, driver }: Status, select: string): string[] {
  if (driver || cards.length === 0) return [];
  const rows = cards
    .slice(0, MOST_OPEN_CARDS)
    .map(({ id, title, why }) =>
      `${yellow(`Card ${id} has no evidence`)} (${oneLine(title, 80)}). ${oneLine(why, 400)}`.trim(),
    );
  const more = cards.length > rows.length ? [`And ${cards.length - rows.length} more have none.`] : [];
  return [...rows, ...more, dim(`Approve each or send it back: goal-loop review${select}`)];
}

export function movedAdvice(moved: StartMoved, select: string): string {
  return `${movedWords(moved)} ${moved.card ? 'To have that done: goal-loop run' : 'To merge and check it: goal-loop sync'}${select}`;
}

/** What needs a person, each with the command that deals with it. */
export function needsYou(status: Status, select: string): string[] {
  const { cards, doubts, blocked, held, problems, start_moved } = status;
  const waiting = cards.review ?? 0;
  return [
    ...(waiting > 0 ? [`${count(waiting, 'card waits', 'cards wait')} in review: goal-loop review${select}`] : []),
    ...(doubts > 0 && status.to_review > 0
      ? [yellow(`${count(doubts, 'doubt waits', 'doubts wait')} for you to judge: goal-loop review${select}`)]
      : []),
    ...blocked
      .slice(0, 5)
      .map(
        ({ id, title, reason }) =>
          `${yellow(`Card ${id} is blocked`)} (${oneLine(title, 80)}): ${oneLine(reason, 300)}`,
      ),
    ...(blocked.length > 0
      ? [
          dim(
            `${count(blocked.length, 'card')} blocked. To have one tried again: goal-loop board${select} edit ID --unblock`,
          ),
        ]
      : []),
    ...(held.length > 0
      ? [
          yellow(
            `The checks were edited during a cycle. The earlier ones count until you run goal-loop revise${select}:`,
          ),
        ]
      : []),
    ...held.map((line) => `  ${plain(line)}`),
    ...(start_moved ? [yellow(movedAdvice(start_moved, select))] : []),
    ...unprovenLines(status, select),
    ...(status.unreviewed ? [yellow(`To ask the reviewer again: goal-loop run${select}`)] : []),
    ...problems.map((problem) => red(plain(problem))),
  ];
}

function criterionLine({ command, passed, checked, ran_no_test, pending }: Status['dod'][number]): string {
  return `${tick(checked ? passed : null)} ${oneLine(command)}${ran_no_test ? ' (it ran no test)' : ''}${pending ? ' (pending)' : ''}`;
}

function pullRequestLines({ pull_request: request }: Status): string[] {
  return request ? [`${request.draft ? 'Draft pull request' : 'Pull request'}: ${oneLine(request.url)}`] : [];
}

export function statusLines(status: Status, select: string): string[] {
  const { dod, working, score, failing_tests } = status;
  const cards = Object.entries(status.cards)
    .filter(([, n]) => n > 0)
    .map(([name, n]) => `${n} ${oneLine(name)}`);
  const body = [
    ...dod.map(criterionLine),
    ...pullRequestLines(status),
    ...(failing_tests ? [`${count(failing_tests, 'test')} failing`] : []),
    ...scoreLines(score),
    ...working.map(({ cycle, card, title, since, action }) => {
      const doing = [formatDuration(Math.max(1000, Date.now() - Date.parse(since))), action].filter(Boolean).join(', ');
      return `${cyan(`cycle ${cycle}`)}  ${card === null ? '' : `card ${card}: `}${oneLine(title, 80)} ${dim(`(${oneLine(doing)})`)}`;
    }),
    ...(working.length > 0 ? [] : status.checking.map((words) => dim(oneLine(words)))),
    dim(figures(status)),
    dim(`Cards: ${cards.join(', ') || 'none yet'}`),
    ...needsYou(status, select),
  ];
  return [headline(status), ...body.map((line) => `  ${line}`)];
}

const VERDICTS: Record<GoalVerdict, string> = {
  met: 'Goal met.',
  doubts: 'Met, with doubts.',
  unreviewed: 'Not reviewed.',
  unproven: 'Not proven.',
  'only-here': 'Met here, and not on a pull request.',
  'not-met': 'Not met on the branch.',
};

/** The last words of a run. */
export function summaryLines(loop: Loop, status: Status): string[] {
  const { reason, dod } = status;
  const onGoal = verdictOnGoal(status);
  const verdict = (onGoal === 'met' ? green : yellow)(VERDICTS[onGoal]);
  const title = reason === 'dod' ? verdict : yellow(reason === 'infra' ? 'Stopped by a fault.' : 'Stopped.');
  const criteria = dod.map(criterionLine);
  const score = scoreLines(status.score);
  return [
    `${bold(title)} ${plain(status.message)}`,
    ...[
      ...criteria,
      ...score,
      figures(status),
      ...leftUndone(loop),
      ...needsYou(status, selectorOf(loop)),
      ...(status.pull_request ? pullRequestLines(status) : howToMerge(loop)),
    ].map((line) => `  ${line}`),
  ];
}

/** Work that was done in a private workspace is nowhere in the person's files. */
function howToMerge({ ledger }: Loop): string[] {
  const { place, branch, kept } = ledger.read();
  if (place?.workspace !== 'private' || !branch || kept === 0) return [];
  const [from, own] = [shellWord(branch.from), shellWord(branch.branch)];
  return [`Your checkout is as it was. Look at the work: git diff ${from}...${own}`, `Merge it: git merge ${own}`];
}

function scoreLines(score: Status['score']): string[] {
  if (!score) return [];
  return [
    `Score: best ${rounded(score.best)}, baseline ${rounded(score.baseline)}`,
    ...(score.gain_text ? [`Gain: ${score.gain_text}`] : []),
  ];
}
