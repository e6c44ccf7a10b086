import type { Command } from 'commander';
import { reportOf } from '../../app/views/report/report.ts';
import { reportMarkdown } from '../../app/views/report/report-markdown.ts';
import { openLoop } from '../../loop/loop.ts';
import type { LoopChoice } from '../../state/locate.ts';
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
