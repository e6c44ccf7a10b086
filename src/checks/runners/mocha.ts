import { commandLine, exactly, type Flags, keptFlags, nodeProgram, pathFrom } from './alone.ts';
import type { Runner } from './runner.ts';
import { readSuites, type SuiteEntry } from './suites.ts';

const FLAGS: Flags = {
  drop: /^(-[gfiROpjw]|--(grep|fgrep|invert|reporter.*|spec|parallel|jobs|watch.*|recursive))$/,
  valued: /^(-[ruRO]|--(require|config|package|file|ui|import|loader|ignore|exclude|reporter.*|spec))$/,
  bare: /^(-[bcCAipw]|--(recursive|exit|bail|parallel|invert|colors?|check-leaks|forbid-\w+|full-trace))$/,
};

export const readMocha: Runner<SuiteEntry> = (invocation, entries, context) => {
  const { cwd, args } = invocation;
  const start = nodeProgram('mocha', invocation);
  const flags = keptFlags(args, cwd, FLAGS);
  return readSuites(entries, ({ file, titles }) => {
    const words = [...start, ...(file ? [pathFrom(cwd, file)] : []), ...flags];
    if (titles) words.push('--grep', exactly(titles.join(' ')));
    return commandLine(invocation, words, context);
  });
};
