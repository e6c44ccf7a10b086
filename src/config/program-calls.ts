import { basename, resolve } from 'node:path';
import { simpleCommands } from './shell.ts';

/** One simple command of a shell line, without what only wraps it: `env`, `sudo`, `npx` and the like. */
export interface ProgramCall {
  program: string;
  args: string[];
  /** The files that its output is sent to. */
  outputs: string[];
  cwd: string;
}

const WRAPPERS = /^(\w+=.*|env|sudo|time|timeout|nice|nohup|command|exec|xargs|npx|bunx|npm|pnpm|yarn|dlx|node)$/s;

/** A reading of the line's plain meaning. It expands nothing, so it stops a slip and not a disguise. */
export function programCalls(line: string, start: string): ProgramCall[] {
  let cwd = start;
  return simpleCommands(line).flatMap(({ words, outputs }): ProgramCall[] => {
    const isWrapping = (word: string): boolean =>
      WRAPPERS.test(word) || WRAPPERS.test(basename(word)) || /^(-|\d)/.test(word);
    const at = words.findIndex((word) => !isWrapping(word));
    const [path = '', ...args] = at === -1 ? [] : words.slice(at);
    const program = basename(path).replace(/^(goal-loop)(\.js|@.*)$/, '$1');
    if (program === 'cd' && args[0] && !/[$~]/.test(args[0])) cwd = resolve(cwd, args[0]);
    const script = /^(ba|da|z)?sh$/.test(program) && /^-\w*c$/.test(args[0] ?? '') ? args[1] : undefined;
    return [{ program, args, outputs, cwd }, ...(script ? programCalls(script, cwd) : [])];
  });
}

export function isPush({ program, args }: ProgramCall): boolean {
  const takesValue = (at: number): boolean => /^(-[Cc]|--git-dir|--work-tree)$/.test(args[at] ?? '');
  return program === 'git' && args.find((arg, at) => !arg.startsWith('-') && !takesValue(at - 1)) === 'push';
}
