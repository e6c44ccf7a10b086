import { resolve } from 'node:path';
import { commandLine, nodeProgram, pathFrom } from './alone.ts';
import type { Found, Runner } from './runner.ts';
import { readTap } from './tap.ts';

const FILE_FAULT =
  /^(?:Uncaught exception in|Unhandled rejection in|No tests found in) (\S+?),?(?: .*)?$|^(\S+) exited (?:with|due to) /;

/** ava's TAP names no test's file. With several files, a title starts with a part of that file's name. */
export const readAva: Runner<{ text: string }> = (invocation, entries, context) => {
  const { tests = [], complete = false } = readTap(entries.map(({ text }) => text).join('')) ?? {};
  const alone = (...words: string[]): string =>
    commandLine(invocation, [...nodeProgram('ava', invocation), ...words], context);
  // An error outside any test comes as a point of its own, and its file as a later one.
  const errors = tests.filter(
    ({ name, status }) => status === 'failed' && /^(\w*(Error|Exception)\b[^›]*: |Error$)/.test(name),
  );
  const hasFileFault = tests.some(({ name }) => FILE_FAULT.test(name));
  const read = (test: Found): Found => {
    const [, crashed, exited] = (test.status === 'failed' && FILE_FAULT.exec(test.name)) || [];
    const path = crashed ?? exited;
    const titles = test.name.split(' › ');
    if (!path) return { ...test, name: titles.join(' > '), command: alone(`--match=${titles.at(-1)}`) };
    const file = resolve(invocation.cwd, path);
    return {
      ...test,
      name: '',
      file,
      wholeFile: true,
      failure: [...errors, test].map(({ name }) => name).join('\n'),
      command: alone(pathFrom(invocation.cwd, file)),
    };
  };
  return { tests: tests.filter((test) => !hasFileFault || !errors.includes(test)).map(read), complete };
};
