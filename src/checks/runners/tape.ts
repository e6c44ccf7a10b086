import { commandLine, keptFlags, nodeProgram, pathFrom } from './alone.ts';
import type { Runner } from './runner.ts';
import { readSuites, type SuiteEntry } from './suites.ts';

const FLAGS = { drop: /^(-i|--ignore.*)$/, valued: /^(-[ri]|--(require|ignore.*))$/, bare: /^--strict$/ };

/** tape has no filter by name, so the narrowest command is the test's file. */
export const readTape: Runner<SuiteEntry> = (invocation, entries, context) => {
  const { cwd, args, program = '', nodeArgs = [] } = invocation;
  const isCli = /bin\/tape$/.test(program);
  const start = isCli ? [...nodeProgram('tape', invocation), ...keptFlags(args, cwd, FLAGS)] : ['node', ...nodeArgs];
  return readSuites(entries, ({ file }) => {
    const paths = file ? [pathFrom(cwd, file)] : isCli ? args : [program];
    return commandLine(invocation, [...start, ...paths], context);
  });
};
