import type { Command } from 'commander';
import type { LoopChoice } from '../../anchor/locate.ts';
import { selectorOf } from '../../anchor/locate.ts';
import type { Loop } from '../../cycle/loop.ts';
import { openLoop } from '../../cycle/loop.ts';
import { adopt, approve, reject } from '../../operations/review.ts';
import { Refusal } from '../../system/errors.ts';
import { count, oneLine } from '../../system/text.ts';
import { diffLines, itemLines, reviewDetail, waitingForReview } from '../../views/review.ts';
import { dim } from '../../views/style.ts';
import { wholeNumber, withLoopOptions } from '../options.ts';
import { print, printJson } from '../output.ts';

type Flags = LoopChoice & { json?: boolean; all?: boolean; note?: string; revert?: boolean };

/** What a subcommand gives: its data, and its words. */
type Answer = [data: unknown, lines: string[]];

function list(loop: Loop): Answer {
  const items = waitingForReview(loop);
  const review = `goal-loop review${selectorOf(loop)}`;
  const hint = dim(`${review} show ID · approve ID · approve --all · reject ID --note "…"`);
  return [items, items.length > 0 ? [...items.flatMap(itemLines), '', hint] : ['Nothing waits in review.']];
}

async function show(loop: Loop, id: number): Promise<Answer> {
  const detail = await reviewDetail(loop, id);
  return [detail, [...itemLines(detail), ...(detail.diff ? ['', ...diffLines(detail.diff)] : [])]];
}

async function approveCards(loop: Loop, ids: number[], { all }: Flags): Promise<Answer> {
  if (ids.length > 0 === Boolean(all)) throw new Refusal('Give the ids of the cards to approve, or --all.');
  const items = await approve(loop, all ? 'all' : ids);
  const lines = items.map(
    ({ id, title, doubts }) =>
      `Approved card ${id}${doubts.length > 0 ? `, with ${count(doubts.length, 'doubt')}` : ''}: ${oneLine(title)}`,
  );
  return [items, lines.length > 0 ? lines : ['Nothing waits in review.']];
}

async function rejectCard(loop: Loop, id: number, { note = '', revert }: Flags): Promise<Answer> {
  const reverted = await reject(loop, id, { note, revert });
  const undone = reverted
    ? ` Its commits are reverted in ${reverted.slice(0, 7)}.`
    : revert
      ? ' It has no commit of its own to revert.'
      : '';
  return [
    { id, reverted: reverted ?? null },
    [`Card ${id} is back in todo${note && ', and its next brief carries your note'}.${undone}`],
  ];
}

async function adoptCycle(loop: Loop, cycle: number): Promise<Answer> {
  const commit = await adopt(loop, cycle);
  return [{ cycle, commit }, [`Cycle ${cycle} is on the branch as ${commit.slice(0, 7)}.`]];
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
