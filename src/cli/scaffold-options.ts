import type { Command } from 'commander';
import { collect } from './options.ts';

/** Adds the options that describe a goal. They parse into scaffold's `GoalOptions`. */
export function withScaffoldOptions(command: Command): Command {
  return command
    .option('--goal <text>', 'what should be true, in words')
    .option('--goal-file <file>', "take the goal's text from a file")
    .option('--plan <file>', 'a task list: prd.json, Task Master, beads, Backlog.md, spec-kit, Kiro or Markdown')
    .option('--dod <command>', 'a criterion, which passes on exit 0 (repeatable; default: the tests)', collect)
    .option('--tests <command>', 'the test command (default: detected)')
    .option('--verify <command>', 'must stay green (repeatable; default: detected lint, type check and build)', collect)
    .option('--target <glob>', 'all that a step may change (repeatable)', collect)
    .option('--protect <glob>', 'what no step may change (repeatable)', collect)
    .option('--score <command>', 'prints a number that each step must improve')
    .option('--better <lower|higher>', 'which way the score improves')
    .option('--score-goal <n|n%>', 'the score to reach, or the gain over the baseline')
    .option('--allow-test-edits', 'for a goal that is about the tests themselves')
    .option('--discovery <sources>', 'where cards come from: tests,diagnostics,todo or none')
    .option('--seed-backlog <file>', 'as --plan, or a title a line, and the Definition of Done stays as it is');
}
