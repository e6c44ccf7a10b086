import type { Command } from 'commander';
import { revise } from '../../app/revise.ts';
import { openLoop } from '../../loop/loop.ts';
import type { LoopChoice } from '../../state/locate.ts';
import { plain } from '../../system/text.ts';
import { withLoopOptions } from '../options.ts';
import { print, printJson } from '../output.ts';
import { overridesOf, type PaceFlags, withPaceOptions } from '../run-options.ts';

export function define(command: Command): void {
  withPaceOptions(withLoopOptions(command), { removable: true })
    .option('--json', 'print JSON')
    .addHelpText('after', '\nA limit is removed with the value none.')
    .action(async (flags: LoopChoice & PaceFlags & { json?: boolean }) => {
      const changes = await revise(openLoop(flags), overridesOf(flags));
      if (flags.json) printJson({ changes });
      else
        print(
          changes.length > 0
            ? plain(['Adopted, from the next cycle on:', ...changes].join('\n  '))
            : 'The checks are as they were.',
        );
    });
}
