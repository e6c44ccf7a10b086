import { commandLine, exactly, exactlyAfterSpace, type Flags, keptFlags, nodeProgram, pathFrom } from './alone.ts';
import type { Runner } from './runner.ts';
import { readSuites, type SuiteEntry } from './suites.ts';

const FLAGS: Flags = {
  drop: /^(-t|-w|-u|--(testNamePattern|reporters?|outputFile.*|coverage.*|shard|bail|changed|watch|run|update|project))$/,
  valued: /^(-c|-r|--(config|root|dir|workspace|environment|exclude))$/,
  bare: /^--(globals|dom|silent|passWithNoTests|allowOnly|isolate|typecheck)$/,
};

/** What `-t` is matched against differs by major version. */
function namePattern(titles: string[], major: number): string {
  if (major >= 5) return exactly(titles.join(' > '));
  return (major >= 3 ? exactly : exactlyAfterSpace)(titles.join(' '));
}

export const readVitest: Runner<SuiteEntry, { version: string }> = (invocation, entries, context) => {
  const { cwd, args } = invocation;
  const start = [...nodeProgram('vitest', invocation), 'run'];
  const flags = keptFlags(args, cwd, FLAGS);
  return readSuites(entries, ({ file, titles, project }) => {
    const words = [...start, ...(file ? [pathFrom(cwd, file)] : []), ...flags];
    if (project) words.push(`--project=${project}`);
    if (titles) words.push('-t', namePattern(titles, Number.parseInt(invocation.version, 10)));
    return commandLine(invocation, words, context);
  });
};
