import type { Command } from 'commander';
import { adopt, approve, reject } from '../../app/review.ts';
import { diffLines, itemLines } from '../../app/terminal/review.ts';
import { bold, dim } from '../../app/terminal/style.ts';
import { movedWords } from '../../app/views/branch.ts';
import { restingOn } from '../../app/views/resting.ts';
import type { ReviewItem } from '../../app/views/review.ts';
import { refusedSteps, reviewDetail, reviewItem, waitingForReview } from '../../app/views/review.ts';
import { statusOf } from '../../app/views/status.ts';
import { type Work, workOf } from '../../app/views/work.ts';
import type { WrongTestClaim } from '../../app/views/wrong-tests.ts';
import { openWrongTestClaims } from '../../app/views/wrong-tests.ts';
import { isOpen } from '../../cards/kinds.ts';
import { branchOf, type Loop, openLoop } from '../../loop/loop.ts';
import { type LoopChoice, selectorOf } from '../../state/locate.ts';
import { plainReason } from '../../state/verdict.ts';
import { Refusal } from '../../system/errors.ts';
import { count, oneLine } from '../../system/text.ts';
import { wholeNumber, withLoopOptions } from '../options.ts';
import { print, printJson } from '../output.ts';

type Flags = LoopChoice & { json?: boolean; all?: boolean; note?: string; revert?: boolean };

/** What a subcommand gives: its data, and its words. */
type Answer = [data: unknown, lines: string[]];

const NOTHING = 'Nothing waits in review.';
const DIFF_LINES_LISTED = 30;

/** A command for this loop, ready to paste. */
function call(loop: Loop, words: string): string {
  return `goal-loop ${words}${selectorOf(loop)}`;
}

function hints(loop: Loop, id: number | 'ID', first: [string, string][]): string[] {
  const rows = [...first, [`reject ${id} --note "…"`, 'send it back; --revert also takes its commits back']];
  const width = Math.max(...rows.map(([words = '']) => words.length));
  return [
    '',
    ...rows.map(([words = '', what]) =>
      dim(`  ${call(loop, `review ${words}`)}${' '.repeat(width - words.length)}   ${what}`),
    ),
  ];
}

function refusedLines(loop: Loop, work: Work): string[] {
  const refused = refusedSteps(loop, work);
  if (refused.length === 0) return [];
  const rows = refused.slice(-3).map(({ cycle, reason }) => `  cycle ${cycle}: ${oneLine(plainReason(reason), 100)}`);
  const heading = `goal-loop refused ${count(refused.length, 'step')}. To take one after all: ${call(loop, 'review adopt CYCLE')}`;
  return ['', ...[heading, ...rows].map(dim)];
}

function claimLines(
  loop: Loop,
  { card, cycle, reason, diff }: WrongTestClaim,
  mostLines = Number.POSITIVE_INFINITY,
): string[] {
  const lines = diff ? diffLines(diff) : [];
  return [
    bold(`Card ${card} is blocked: the agent says that a test is wrong.`),
    `  ${oneLine(reason, 1000)}`,
    ...lines.slice(0, mostLines).map((line) => `    ${line}`),
    ...(lines.length > mostLines ? [dim(`    The rest: ${call(loop, `review show ${card}`)}`)] : []),
    ...(diff ? [dim(`  To take this edit:  ${call(loop, `review adopt ${cycle}`)}`)] : []),
    dim(`  To keep the test:   ${call(loop, `review reject ${card} --note "…"`)}`),
    '',
  ];
}

async function list(loop: Loop): Promise<Answer> {
  const work = await workOf(loop);
  const [items, lines] = await listCards(loop, work);
  const claims = await openWrongTestClaims(loop);
  const state = loop.ledger.read();
  const others = claims.filter(({ card }) => !items.some(({ id }) => id === card));
  const all = [...items, ...others.map(({ card }) => reviewItem(loop.board.get(card), state, work))];
  return [
    all.map((item) => ({ ...item, wrong_test: claims.find(({ card }) => card === item.id) })),
    [
      ...claims.flatMap((claim) => claimLines(loop, claim, DIFF_LINES_LISTED)),
      ...(all.length === 0 ? [NOTHING] : lines),
      ...refusedLines(loop, work),
    ],
  ];
}

async function listCards(loop: Loop, work: Work): Promise<[ReviewItem[], string[]]> {
  const items = await waitingForReview(loop);
  if (items.length === 0) return [items, []];
  const doubted = items.filter(({ doubts }) => doubts.length > 0).length;
  const heading = `${count(items.length, 'card waits', 'cards wait')} for you${doubted > 0 ? `, ${doubted} with a doubt` : ''}.`;
  const next = hints(loop, 'ID', [
    ['show ID', 'see its diff'],
    ['approve ID', 'move it to done; --all for every card'],
  ]);
  return [
    items,
    [bold(heading), ...items.flatMap((item, index) => ['', ...itemLines(item, work, items.slice(0, index))]), ...next],
  ];
}

async function show(loop: Loop, id: number): Promise<Answer> {
  const detail = await reviewDetail(loop, id);
  const diff = detail.diff ? ['', ...diffLines(detail.diff)] : [];
  const next = detail.status === 'review' ? hints(loop, id, [[`approve ${id}`, 'move it to done']]) : [];
  const claim = (await openWrongTestClaims(loop)).find(({ card }) => card === id);
  const lines = [...itemLines(detail, await workOf(loop)), ...diff, ...next];
  return [{ ...detail, wrong_test: claim }, [...(claim ? claimLines(loop, claim) : []), ...lines]];
}

/** What is left to do after a verdict, where no run is under way to do it. */
async function whatNext(loop: Loop): Promise<string[]> {
  const state = loop.ledger.read();
  if (state.run || (await waitingForReview(loop)).length > 0) return [];
  const { met, start_moved } = await statusOf(loop);
  if (!met) return [`To go on: ${call(loop, 'run')}`];
  if (start_moved) return [`${movedWords(start_moved)} To merge and check it: ${call(loop, 'sync')}`];
  return [`Nothing else waits. To wrap up: ${call(loop, 'finish')}`];
}

async function approveCards(loop: Loop, ids: number[], { all }: Flags): Promise<Answer> {
  if (ids.length > 0 === Boolean(all)) throw new Refusal('Give the ids of the cards to approve, or --all.');
  const items = await approve(loop, all ? 'all' : ids);
  const lines = items.map(({ id, title, doubts }) => {
    const card = loop.board.get(id);
    const judged = count(doubts.length, 'doubt');
    if (isOpen(card)) return `Accepted ${judged} on card ${id}, which is not finished and stays in ${card.status}.`;
    return `Approved card ${id}${doubts.length > 0 ? `, with ${judged}` : ''}: ${oneLine(title)}`;
  });
  return [items, lines.length > 0 ? [...lines, ...(await whatNext(loop))] : [NOTHING]];
}

async function rejectCard(loop: Loop, id: number, { note = '', revert }: Flags): Promise<Answer> {
  const resting = await restingOn(loop, id);
  const reverted = await reject(loop, id, { note, revert });
  const commits = reverted
    ? `Its commits are reverted in ${reverted.slice(0, 7)}.`
    : revert
      ? 'It has no commit of its own to revert.'
      : 'Its commits stay on the branch.';
  const said = `Card ${id} is back in todo${note && ', and its next brief carries your note'}. ${commits}`;
  const others = resting.map((card) => `Card ${card.id} rests on them: ${oneLine(card.why)}.`);
  return [{ id, reverted: reverted ?? null, resting }, [said, ...others, ...(await whatNext(loop))]];
}

async function adoptCycle(loop: Loop, cycle: number): Promise<Answer> {
  const commit = await adopt(loop, cycle);
  return [{ cycle, commit }, [`Cycle ${cycle} is on ${branchOf(loop)} as ${commit.slice(0, 7)}.`]];
}

export function define(command: Command): void {
  const add = <T>(target: Command, work: (loop: Loop, argument: T, flags: Flags) => Answer | Promise<Answer>): void => {
    withLoopOptions(target)
      .option('--json', 'print JSON')
      .action(async () => {
        const flags = target.optsWithGlobals<Flags>();
        const [data, lines] = await work(openLoop(flags), target.processedArgs[0], flags);
        if (flags.json) printJson(data);
        else print(lines.join('\n'));
      });
  };
  const ids = (text: string, earlier: number[]): number[] => [...earlier, ...text.split(',').map(wholeNumber)];
  const sub = (name: string, summary: string): Command => command.command(name).description(summary);
  add(command, list);
  add(sub('show', 'show the proof, doubts and diff of a card').argument('<id>', 'the card', wholeNumber), show);
  add(
    sub('approve', 'move cards to done').argument('[ids...]', 'the cards', ids, []).option('--all', 'all that wait'),
    approveCards,
  );
  add(
    sub('reject', 'send a card back')
      .argument('<id>', 'the card', wholeNumber)
      .option('--note <text>', 'what is wrong, for its next brief')
      .option('--revert', 'also revert its commits'),
    rejectCard,
  );
  add(
    sub('adopt', 'take a step that was undone, and was right after all').argument('<cycle>', 'its cycle', wholeNumber),
    adoptCycle,
  );
}
