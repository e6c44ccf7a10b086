import { commandLine, exactly, type Flags, keptFlags, nodeProgram, pathFrom } from './alone.ts';
import type { Runner } from './runner.ts';
import { readSuites, type SuiteEntry } from './suites.ts';

const FLAGS: Flags = {
  drop: /^(-[tuob]|--(testNamePattern|testPathPatterns?|reporters|outputFile|json|(collect)?[cC]overage.*|shard|bail|onlyChanged|changedSince|watch.*|updateSnapshot|selectProjects|runTestsByPath|findRelatedTests))$/,
  valued:
    /^(-c|--(config|rootDir|roots|projects|env|preset|setupFiles\w*|global\w+|test(Environment|Match|Regex|Runner)))$/,
  bare: /^(-[iuo]|--(runInBand|ci|verbose|silent|forceExit|detectOpenHandles|passWithNoTests|colors))$/,
};

export const readJest: Runner<SuiteEntry> = (invocation, entries, context) => {
  const { cwd, args, program = '', nodeArgs = [] } = invocation;
  // Under react-scripts and its like, only that script knows the settings.
  const start = /\/jest(\.js)?$/.test(program) ? nodeProgram('jest', invocation) : ['node', ...nodeArgs, program];
  const flags = keptFlags(args, cwd, FLAGS);
  return readSuites(entries, ({ file, titles, project }) => {
    const words = [...start, ...(file ? ['--runTestsByPath', pathFrom(cwd, file)] : []), ...flags];
    if (project) words.push(`--selectProjects=${project}`);
    if (titles) words.push('-t', exactly(titles.join(' ')));
    return commandLine(invocation, words, context);
  });
};
