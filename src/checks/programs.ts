import { isAbsolute, resolve } from 'node:path';
import { simpleCommands } from '../config/shell.ts';
import { findProgram } from '../system/installation.ts';

const ALWAYS_THERE = new Set(
  `: [ [[ bg break cd command continue echo exit export false fg for getopts hash jobs kill local printf pwd read readonly
  return set shift test times trap true type ulimit umask unalias unset wait goal-loop`.split(/\s+/),
);
/** After one of these, a name may mean something that PATH does not tell. */
const CHANGES_NAMES = new Set(['.', 'source', 'eval', 'alias', 'case', 'function', 'command', 'type', 'which', 'hash']);
const WRAPPERS = new Set(['env', 'exec', 'nice', 'nohup']);

function programOf(words: string[]): string | undefined {
  return words.find((word) => !WRAPPERS.has(word) && !/^\w+=/.test(word));
}

/**
 * A program that the shell command needs and that is not installed, told without running anything. A wrong
 * answer would refuse a good loop, so whatever is in doubt counts as installed.
 */
export function missingProgram(command: string, cwd: string, path: string): string | undefined {
  for (const { words, assignments, before, after } of simpleCommands(command)) {
    // A function, a command's output among the words, or another PATH: the rest cannot be told.
    if (after === '(' || [...assignments, ...words].some((word) => word.startsWith('PATH='))) return undefined;
    const program = programOf(words) ?? ':';
    if (CHANGES_NAMES.has(program)) return undefined;
    // `a || b` needs only one of the two.
    const needed = before !== '||' && after !== '||';
    const isName = /^[\p{L}\p{N}_/][\p{L}\p{N}_./+ -]*$/u.test(program);
    // What lies in the project may be what the goal is to create.
    const inProject = program.includes('/') && (!isAbsolute(program) || program.startsWith(`${resolve(cwd)}/`));
    if (needed && isName && !inProject && !ALWAYS_THERE.has(program) && !findProgram(program, cwd, path))
      return program;
    if (words.includes('install')) return undefined;
  }
  return undefined;
}
