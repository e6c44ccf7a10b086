import { basename, relative } from 'node:path';
import type { Command } from 'commander';
import { type Farewell, finishLoop } from '../../app/finish.ts';
import { bold, yellow } from '../../app/terminal/style.ts';
import { movedWords } from '../../app/views/branch.ts';
import { openLoop } from '../../loop/loop.ts';
import type { LoopChoice } from '../../state/locate.ts';
import { isInside } from '../../state/paths.ts';
import { count } from '../../system/text.ts';
import { withLoopOptions } from '../options.ts';
import { print, printJson } from '../output.ts';

function lines(farewell: Farewell, cwd: string): string[] {
  const { archive, report, branch, merge, met, start_moved, in_review, doubts } = farewell;
  return [
    `The loop is archived at ${isInside(cwd, archive) ? relative(cwd, archive) : archive}, with its report for a pull request in ${basename(report)}.`,
    ...(branch ? [`You are on ${branch}.`] : []),
    ...(in_review > 0 ? [`${count(in_review, 'card was', 'cards were')} still in review.`] : []),
    ...(doubts > 0
      ? [yellow(`${count(doubts, 'doubt was', 'doubts were')} never judged. Read the report before you merge.`)]
      : []),

    ...(merge && !met ? [yellow('The goal is not met on this branch. The report says how far it got.')] : []),
    ...(start_moved ? [yellow(`${movedWords(start_moved)} Run the checks after you merge.`)] : []),
    merge ? `To take the work: ${bold(merge)}` : 'There is no commit to merge.',
  ];
}

export function define(command: Command): void {
  withLoopOptions(command)
    .option('--json', 'print JSON')
    .action(async (flags: LoopChoice & { json?: boolean }) => {
      // Asked now, since the folder may be gone after the switch.
      const cwd = process.cwd();
      const farewell = await finishLoop(openLoop(flags));
      if (flags.json) printJson(farewell);
      else print(lines(farewell, cwd).join('\n'));
    });
}
