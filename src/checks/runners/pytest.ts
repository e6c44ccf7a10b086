import { basename } from 'node:path';
import { findProgram } from '../../system/installation.ts';
import { commandLine, pathFrom } from './alone.ts';
import type { Runner } from './runner.ts';
import { readSuites, type SuiteEntry } from './suites.ts';

const DROPPED_WITH_VALUE = /^(-[kmn]|--(junit-?xml|deselect|numprocesses|cov-report|cov-fail-under|maxfail))$/;
const DROPPED = /^(-[kmn].|--(junit-?xml|deselect|numprocesses|maxfail)=|--(lf|last-failed)$|--cov-fail-under=)/;

type Entry = SuiteEntry & {
  /** The arguments that pytest took as paths. */
  paths?: string[];
};

function keptArgs(args: string[], paths: string[]): string[] {
  return args.filter((arg, index) => {
    const before = args[index - 1] ?? '';
    const isPath = paths.includes(arg) && !/^(-c|--(rootdir|confcutdir|cov|ignore))$/.test(before);
    return !isPath && !DROPPED.test(arg) && !DROPPED_WITH_VALUE.test(arg) && !DROPPED_WITH_VALUE.test(before);
  });
}

export const readPytest: Runner<Entry, { start: string[] }> = (invocation, entries, context) => {
  const [program = '', ...module] = invocation.start;
  const isOnPath = findProgram(basename(program), context.cwd, context.env.PATH) === program;
  const flags = keptArgs(invocation.args, entries.find((entry) => entry.paths)?.paths ?? []);
  return readSuites(entries, ({ file = '.', titles }) => {
    const test = [pathFrom(invocation.cwd, file), ...(titles ?? [])].join('::');
    return commandLine(invocation, [isOnPath ? basename(program) : program, ...module, test, ...flags], context);
  });
};
