import { commandLine, exactly, nodeProgram, pathFrom } from './alone.ts';
import type { Runner } from './runner.ts';
import { readSuites, type SuiteEntry } from './suites.ts';

export const readPlaywright: Runner<SuiteEntry> = (invocation, entries, context) => {
  const { cwd, args } = invocation;
  const settings = args.filter(
    (arg, index) => /^(-c|--config)(=|$)/.test(arg) || /^(-c|--config)$/.test(args[index - 1] ?? ''),
  );
  return readSuites(entries, ({ file, titles, project }) => {
    const words = [
      ...nodeProgram('playwright', invocation),
      'test',
      ...(file ? [pathFrom(cwd, file)] : []),
      ...settings,
    ];
    if (project) words.push(`--project=${project}`);
    // The pattern is matched against the project, the file and the titles together.
    if (titles) words.push('-g', exactly(titles.join(' ')).slice(1));
    return commandLine(invocation, words, context);
  });
};
