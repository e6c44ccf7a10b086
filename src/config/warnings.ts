import { basename, relative, resolve, sep } from 'node:path';
import type { PlacedCriterion } from './criteria.ts';
import { simpleCommands } from './shell.ts';

const MOST_CRITERIA = 5;

/** Whether a recursive grep reads the anchor, where the criterion's own text is a match. */
function grepsAnchor(command: string, anchor: string, cwd: string): boolean {
  return simpleCommands(command).some(({ words: [program = '', ...args] }) => {
    if (!/^[ef]?grep$/.test(basename(program))) return false;
    const options = args.filter((arg) => arg.startsWith('-'));
    if (!options.some((option) => /^(-[a-zA-Z]*[rR]|--(dereference-)?recursive)/.test(option))) return false;
    const folders = relative(cwd, anchor).split(sep);
    const names = (arg: string): boolean => folders.some((folder) => arg.includes(folder) || /[=,{]\.\*/.test(arg));
    if (options.some((option) => option.startsWith('--exclude-dir')) && args.some(names)) return false;
    if (options.some((option) => option.startsWith('--include')) && !args.some((arg) => arg.includes('md')))
      return false;
    const paths = args.filter((arg) => !arg.startsWith('-')).slice(1);
    return (paths.length > 0 ? paths : ['.']).some((path) => !relative(resolve(cwd, path), anchor).startsWith('..'));
  });
}

/** What is allowed, but probably not meant. `cwd` is where the commands run, if that is known. */
export function criteriaWarnings(path: string, criteria: PlacedCriterion[], anchor: string, cwd?: string): string[] {
  const warnings: string[] = [];
  for (const [index, { command, label, line }] of criteria.entries()) {
    const warn = (message: string): number => warnings.push(`${path}:${line}: ${message}`);
    if (index === MOST_CRITERIA) {
      warn(
        `${criteria.length} criteria are a lot for one loop. Split the goal into loops of ${MOST_CRITERIA} or fewer.`,
      );
    }
    if (cwd && grepsAnchor(command, anchor, cwd)) {
      warn(
        "this grep also reads goal-loop's folder, and will match its own line there. Use git grep, or name the folders.",
      );
    }
    if (/^(and|or|then|&&|\+)? ?`/.test(label)) warn('only the first command of an item runs. Give each an item.');
    if (/\b(returns?|prints?|finds?) (empty|nothing)\b/i.test(label) && /^(git )?(grep|rg) /.test(command)) {
      warn('a criterion passes on exit 0, and grep exits 1 when it finds nothing. Put "! " before it.');
    }
  }
  return warnings;
}
