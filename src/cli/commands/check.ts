import type { Command } from 'commander';
import { checkDod, tipToCheck } from '../../app/check.ts';
import { dim, tick } from '../../app/terminal/style.ts';
import type { CriterionResult } from '../../loop/dod.ts';
import { branchOf, openLoop } from '../../loop/loop.ts';
import type { LoopChoice } from '../../state/locate.ts';
import { maskSecrets } from '../../system/secrets.ts';
import { oneLine } from '../../system/text.ts';
import { withLoopOptions } from '../options.ts';
import { print, printJson, warn } from '../output.ts';
import type { SetExitCode } from '../program.ts';

const LINES_SHOWN = 12;

function whyRed({ failing = [], output }: CriterionResult): string[] {
  if (failing.length === 0)
    return output
      .split('\n')
      .filter((line) => line.trim())
      .slice(-LINES_SHOWN);
  const more = failing.length > LINES_SHOWN ? [`and ${failing.length - LINES_SHOWN} more`] : [];
  return [...failing.slice(0, LINES_SHOWN), ...more];
}

async function check(flags: LoopChoice & { json?: boolean }): Promise<number> {
  const loop = openLoop(flags);
  const tip = await tipToCheck(loop);
  if (tip) warn(`Checking ${branchOf(loop)} in a workspace, since your checkout does not have its work.`);
  const results = (await checkDod(loop, tip)).map((result) => ({ ...result, command: maskSecrets(result.command) }));
  const red = results.filter(({ passed }) => !passed);
  if (loop.ledger.read().unadoptedEdit)
    warn('These are the earlier criteria. An edit made during a cycle waits for goal-loop revise.');
  for (const { warning } of results) if (warning) warn(warning);
  if (flags.json)
    printJson({
      passed: red.length === 0,
      dod: results.map(({ command, passed, output }) => ({ command, passed, output })),
    });
  else {
    for (const result of results) {
      print(`${tick(result.passed)} ${oneLine(result.command, 400)}`);
      for (const line of result.passed ? [] : whyRed(result)) print(dim(`    ${line}`));
    }
    print(`${results.length - red.length} of ${results.length} criteria pass.`);
  }
  return red.length === 0 ? 0 : 1;
}

export function define(command: Command, setExitCode: SetExitCode): void {
  withLoopOptions(command)
    .option('--json', 'print JSON')
    .action(async (flags) => setExitCode(await check(flags)));
}
