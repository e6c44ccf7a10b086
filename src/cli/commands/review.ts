import type { Command } from 'commander';
import type { Loop } from '../../loop/loop.ts';
import { openLoop } from '../../loop/loop.ts';
import type { LoopChoice } from '../../state/locate.ts';
import { wholeNumber, withLoopOptions } from '../options.ts';
import { print, printJson } from '../output.ts';
import type { VerdictFlags } from '../review/verdicts.ts';
import { addComment, adoptCycle, approveCards, rejectCard } from '../review/verdicts.ts';
import type { Answer } from '../review/views.ts';
import { listWaiting, showBranch, showCard } from '../review/views.ts';

type Flags = LoopChoice & VerdictFlags & { json?: boolean; stat?: boolean };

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
  add(command, listWaiting);
  add(sub('show', 'show the proof, doubts and diff of a card').argument('<id>', 'the card', wholeNumber), showCard);
  add(
    sub('diff', 'show the whole branch, with the card of each change')
      .argument('[paths...]', 'only these files or folders')
      .option('--stat', 'only the tree of files'),
    showBranch,
  );
  add(
    sub('comment', 'make a card of a comment on a line')
      .argument('<file:line>', "the line, as the loop's branch has it")
      .requiredOption('--note <text>', 'what should change'),
    addComment,
  );
  add(
    sub('approve', 'move cards to done')
      .argument('[ids...]', 'the cards', ids, [])
      .option('--all', 'all that wait')
      .option('--proven', 'all that are proven, and that nothing objects to'),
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
