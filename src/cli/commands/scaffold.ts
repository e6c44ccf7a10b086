import type { Command } from 'commander';
import { type ScaffoldOptions, scaffold, scaffoldJson, scaffoldLines } from '../../../scaffold/scaffold.ts';
import { AGENT_NAMES } from '../../config/settings.ts';
import { print, printJson, warn } from '../output.ts';
import { withScaffoldOptions } from '../scaffold-options.ts';

export function define(command: Command): void {
  withScaffoldOptions(command.option('--project <name>', "the loop's name (default: made from the goal)"))
    .option('--agent <name>', `${AGENT_NAMES.join(', ')} (default: the first of the first four that is installed)`)
    .option('--agent-cmd <command>', 'any shell command as the agent; it gets the brief on stdin')
    .option('--acp <command>', 'any agent that speaks the Agent Client Protocol')
    .option('--sandbox', 'run the agent and the checks in a sandbox')
    .option('--anchor-dir <dir>', "the loop's folder (default: .goal-loop/<project>)")
    .option('--from <path>', "convert a loop of KiroCrew's goal-loop, GoaLoop or LoopGoal")
    .option('--force', 'rewrite the documents, and keep a backup; the board and the history stay')
    .option('--json', 'print the result as JSON')
    .action(async ({ json, ...options }: Omit<ScaffoldOptions, 'cwd'> & { json?: boolean }): Promise<void> => {
      const cwd = process.cwd();
      const result = await scaffold({ ...options, cwd });
      for (const warning of result.warnings) warn(warning);
      if (json) printJson(scaffoldJson(result));
      else print(scaffoldLines(result, cwd).join('\n'));
    });
}
