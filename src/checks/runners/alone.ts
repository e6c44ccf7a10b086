import { dirname, join, relative, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { statIfPresent } from '../../system/files.ts';
import { shellWord } from '../../system/text.ts';
import type { CheckContext } from '../command.ts';
import type { Invocation } from './runner.ts';

/** A regular expression for just this text, in the syntax that JavaScript and Go share. */
export function exactly(text: string): string {
  const escaped = text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
  return `^${escaped.replace(/\p{Cc}/gu, (char) => `\\x${char.charCodeAt(0).toString(16).padStart(2, '0')}`)}$`;
}

/** For a runner whose older versions start a test's full name with a space. */
export function exactlyAfterSpace(text: string): string {
  return `^ ?${exactly(text).slice(1)}`;
}

/** A path as an argument: one that starts with a dash would be read as a flag. */
export function pathFrom(folder: string, path: string): string {
  return relative(folder, path).replace(/^-/, './-') || '.';
}

/** The words as a command for the checks' folder that runs where, and with the variables that, the runner did. */
export function commandLine(invocation: Invocation, words: string[], context: CheckContext): string {
  const top = relative(invocation.cwd, context.root) || '.';
  const url = pathToFileURL(context.root).href;
  const portable = (word: string): string =>
    shellWord(word.replaceAll(`${url}/`, `${top}/`).replaceAll(`${context.root}/`, `${top}/`));
  const variables = Object.entries(invocation.env)
    .filter(([name, value]) => value !== (context.env[name] ?? process.env[name] ?? ''))
    .map(([name, value]) => `${name}=${portable(value)}`);
  const folder = pathFrom(context.cwd, invocation.cwd);
  const line = [...variables, ...words.map(portable)].join(' ');
  return folder === '.' ? line : `cd ${shellWord(folder)} && ${line}`;
}

export function isProjectsOwn(name: string, folder: string): boolean {
  if (statIfPresent(join(folder, 'node_modules', '.bin', name))) return true;
  return folder !== dirname(folder) && isProjectsOwn(name, dirname(folder));
}

/** How to start an npm package's program again. */
export function nodeProgram(name: string, { cwd, nodeArgs = [], program }: Invocation): string[] {
  const isPlain = nodeArgs.length === 0 && isProjectsOwn(name, cwd);
  return program && !isPlain ? ['node', ...nodeArgs, program] : ['npx', name];
}

export interface Flags {
  /** Flags that choose tests or shape the report. They go, with their values. */
  drop: RegExp;
  /** Flags whose value may be a path. */
  valued: RegExp;
  /** Flags that take no value. */
  bare: RegExp;
}

/** The flags of a run that a single test needs too, without the files and filters. */
export function keptFlags(args: string[], cwd: string, flags: Flags): string[] {
  const isPath = (word: string): boolean =>
    /[*/]/.test(word) || statIfPresent(resolve(cwd, word.slice(0, 200))) !== undefined;
  const kept: string[] = [];
  for (let index = 0; index < args.length; index++) {
    const word = args[index] ?? '';
    if (!word.startsWith('-') || word === '--') continue;
    const next = args[index + 1];
    const mayTake = next !== undefined && !next.startsWith('-') && !word.includes('=') && !flags.bare.test(word);
    const takes = mayTake && (flags.valued.test(word) || (!word.startsWith('--no-') && !isPath(next)));
    if (!flags.drop.test(word.replace(/=.*/s, ''))) kept.push(word, ...(takes ? [next] : []));
    if (takes) index++;
  }
  return kept;
}
