import type { Command } from 'commander';
import type { Synced } from '../../app/sync.ts';
import { syncLoop } from '../../app/sync.ts';
import { green, yellow } from '../../app/terminal/style.ts';
import { openLoop } from '../../loop/loop.ts';
import type { LoopChoice } from '../../state/locate.ts';
import { selectorOf } from '../../state/locate.ts';
import { listSome, oneLine } from '../../system/text.ts';
import { withLoopOptions } from '../options.ts';
import { print, printJson } from '../output.ts';

function lines({ from, commit, conflicts, cards, checked, met }: Synced, select: string): string[] {
  if (!commit && conflicts.length === 0) return [`The loop's branch has all of ${from} already.`];
  const goOn = checked || !commit ? 'To have that worked on' : 'The checks have not seen it yet. To run them';
  return [
    commit
      ? `Merged ${from} as ${commit.slice(0, 7)}.`
      : yellow(`${from} conflicts with the loop's branch in ${oneLine(listSome(conflicts, 10), 1000)}.`),
    ...cards.map(({ id, title }) => `  card ${id}: ${oneLine(title)}`),
    met
      ? green('The Definition of Done passes on the merge.')
      : `${checked ? 'The goal is not met on the merge. ' : ''}${goOn}: goal-loop run${select}`,
  ];
}

export function define(command: Command): void {
  withLoopOptions(command)
    .option('--json', 'print JSON')
    .action(async (flags: LoopChoice & { json?: boolean }) => {
      const loop = openLoop(flags);
      const synced = await syncLoop(loop);
      if (flags.json) printJson(synced);
      else print(lines(synced, selectorOf(loop)).join('\n'));
    });
}
