import type { Command } from 'commander';
import type { LoopChoice } from '../../anchor/locate.ts';
import { openLoop } from '../../loop/loop.ts';
import { reportOf } from '../../views/report.ts';
import { reportMarkdown } from '../../views/report-text.ts';
import { withLoopOptions } from '../options.ts';
import { print, printJson } from '../output.ts';

export function define(command: Command): void {
  withLoopOptions(command)
    .option('--json', 'print JSON')
    .action(async (flags: LoopChoice & { json?: boolean }) => {
      const report = await reportOf(openLoop(flags));
      if (flags.json) printJson(report);
      else print(reportMarkdown(report).trimEnd());
    });
}
