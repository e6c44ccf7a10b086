import type { Command } from 'commander';
import type { LoopChoice } from '../../anchor/locate.ts';
import { openLoop } from '../../cycle/loop.ts';
import { checkDod } from '../../operations/check.ts';
import { maskSecrets } from '../../system/secrets.ts';
import { oneLine } from '../../system/text.ts';
import { dim, tick } from '../../views/style.ts';
import { withLoopOptions } from '../options.ts';
import { print, printJson, warn } from '../output.ts';
import type { SetExitCode } from '../program.ts';

const LINES_SHOWN = 12;

async function check(flags: LoopChoice & { json?: boolean }): Promise<number> {
  const loop = openLoop(flags);
  const dod = (await checkDod(loop)).map(({ command, passed, output }) => ({
    command: maskSecrets(command),
    passed,
    output,
  }));
  const passed = dod.every((result) => result.passed);
  if (loop.ledger.read().heldEdit)
    warn('These are the pinned criteria. An edit made during a cycle waits for goal-loop revise.');
  if (flags.json) printJson({ passed, dod });
  else {
    for (const result of dod) {
      print(`${tick(result.passed)} ${oneLine(result.command, 400)}`);
      const lines = result.passed ? [] : result.output.split('\n').filter((line) => line.trim());
      for (const line of lines.slice(-LINES_SHOWN)) print(dim(`    ${line}`));
    }
    print(`${dod.filter((result) => result.passed).length} of ${dod.length} criteria pass.`);
  }
  return passed ? 0 : 1;
}

export function define(command: Command, setExitCode: SetExitCode): void {
  withLoopOptions(command)
    .option('--json', 'print JSON')
    .action(async (flags) => setExitCode(await check(flags)));
}
