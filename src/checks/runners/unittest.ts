import { basename } from 'node:path';
import { findProgram } from '../../system/installation.ts';
import { commandLine, pathFrom } from './alone.ts';
import type { Runner } from './runner.ts';
import { readSuites, type SuiteEntry } from './suites.ts';

/** A test's module may be found from another folder than the run's, so it is chosen by its file and `-k`. */
export const readUnittest: Runner<SuiteEntry, { start: string[] }> = (invocation, entries, context) => {
  const [python = ''] = invocation.start;
  const program = findProgram(basename(python), context.cwd, context.env.PATH) === python ? basename(python) : python;
  return readSuites(entries, ({ file = '.', titles }) => {
    const filter = titles ? ['-k', `*.${titles.join('.')}`] : [];
    return commandLine(invocation, [program, '-m', 'unittest', pathFrom(invocation.cwd, file), ...filter], context);
  });
};
