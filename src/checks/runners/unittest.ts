import { basename, dirname } from 'node:path';
import { findProgram } from '../../system/installation.ts';
import { commandLine, type Flags, keptFlags, pathFrom } from './alone.ts';
import type { Runner } from './runner.ts';
import { readSuites, type SuiteEntry } from './suites.ts';

const DJANGO_FLAGS: Flags = {
  drop: /^(-k|-p|--pattern|--parallel|--failfast|--shuffle)$/,
  valued: /^--(settings|pythonpath|top-level-directory)$/,
  bare: /^--(no-?input|keepdb|failfast|buffer|reverse|debug-\w+|timing)$/,
};

/** `manage` is Django's manage.py, where that ran the tests. */
type UnittestStart = { start: string[]; manage?: string };

/** A test's module may be found from another folder than the run's, so it is chosen by its file and `-k`. */
export const readUnittest: Runner<SuiteEntry, UnittestStart> = (invocation, entries, context) => {
  const { start, manage, args, cwd } = invocation;
  const [python = ''] = start;
  const program = findProgram(basename(python), context.cwd, context.env.PATH) === python ? basename(python) : python;
  const runsFile = (path: string): string[] =>
    manage
      ? [manage, 'test', `./${dirname(path)}`, '--pattern', basename(path), ...keptFlags(args, cwd, DJANGO_FLAGS)]
      : ['-m', 'unittest', path];
  return readSuites(entries, ({ file = '.', titles }) => {
    const filter = titles ? ['-k', `*.${titles.join('.')}`] : [];
    return commandLine(invocation, [program, ...runsFile(pathFrom(cwd, file)), ...filter], context);
  });
};
