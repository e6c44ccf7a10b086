import { resolve } from 'node:path';
import { statIfPresent } from '../../system/files.ts';
import { findProgram } from '../../system/installation.ts';
import { commandLine, exactlyAfterSpace, isProjectsOwn, pathFrom } from './alone.ts';
import { readCargo } from './cargo/cargo.ts';
import { readJunit } from './junit.ts';
import type { Found, Invocation, Reading, Runner } from './runner.ts';

/** For the runners that reporters/junit.cjs starts: a line of stderr an entry, and the report's path in the header. */
type Wrapped = Runner<{ line: string }, { report: string }>;

function reportOf({ report, cwd }: Invocation & { report: string }): Reading | undefined {
  return statIfPresent(report) && readJunit(report, '', cwd);
}

/** Bun's report may lack a failure's words and a file that does not load, both of which it prints. */
export const readBun: Wrapped = (invocation, entries, context) => {
  const { cwd } = invocation;
  const { tests = [], complete = false } = reportOf(invocation) ?? {};
  const printed = entries
    .map(({ line }) => line)
    .join('\n')
    .split(/^(?:::group::)?(\S+\.[cm]?[jt]sx?):$/m);
  const sections = new Map(
    printed.flatMap((part, index) => (index % 2 === 1 ? [[resolve(cwd, part), printed[index + 1] ?? '']] : [])),
  );
  // A machine with bun may have no npx.
  const bun =
    !findProgram('bun', cwd, context.env.PATH ?? process.env.PATH) && isProjectsOwn('bun', cwd)
      ? ['npx', 'bun']
      : ['bun'];
  const alone = (file: string, ...filter: string[]): string =>
    commandLine(invocation, [...bun, 'test', `./${pathFrom(cwd, file)}`, ...filter], context);
  const read = ({ file = cwd, ...test }: Found): Found => {
    // The file is the outermost suite, and the class name repeats the others.
    const titles = [...new Set(test.name.split(' > '))].filter((title) => resolve(cwd, title) !== file);
    const name = titles.join(' > ');
    const before = sections
      .get(file)
      ?.split(`(fail) ${name}`)[0]
      ?.split(/^\((?:pass|fail|skip|todo)\) .*$/m)
      .at(-1);
    const failure = before?.slice(Math.max(0, before.search(/^\w*error\b/im))).trim() || test.failure;
    return { ...test, name, file, failure, command: alone(file, '-t', exactlyAfterSpace(titles.join(' '))) };
  };
  const unloaded = [...sections].flatMap(([file, text]): Found[] => {
    const [, failure] = text.split(/^# Unhandled error between tests\n-+\n/m);
    return failure
      ? [
          {
            name: '',
            file,
            status: 'failed',
            wholeFile: true,
            failure: failure.split(/^-{20,}$/m)[0],
            command: alone(file),
          },
        ]
      : [];
  });
  // With no test file it writes no report.
  const foundNone = entries.some(({ line }) =>
    /^No tests found!|^The following filters did not match any test files/.test(line),
  );
  return {
    tests: [
      ...tests.map(read).filter(({ name }) => name !== '(unhandled error)' || unloaded.length === 0),
      ...unloaded,
    ],
    complete: complete || foundNone || (unloaded.length > 0 && tests.length === 0),
  };
};

export const readNextest: Wrapped = (invocation, entries, context) => {
  const report = reportOf(invocation);
  if (!report)
    return entries.some(({ line }) => line.includes('--> '))
      ? readCargo({ ...invocation, args: invocation.args.slice(1) }, entries, context)
      : { tests: [], complete: false };
  const alone = ({ name }: Found): string =>
    commandLine(invocation, ['cargo', 'nextest', 'run', '-E', `test(=${name.split(' > ').at(-1)})`], context);
  return { tests: report.tests.map((test) => ({ ...test, command: alone(test) })), complete: report.complete };
};

export const readCtest: Wrapped = (invocation, entries, context) => {
  const { tests = [], complete = false } = reportOf(invocation) ?? {};
  const read = (test: Found): Found => {
    // The suite is named after the machine's compiler.
    const name = test.name.split(' > ').at(-1) ?? '';
    const words = [
      'ctest',
      ...invocation.args.filter((arg) => arg !== '--output-on-failure'),
      '--output-on-failure',
      '-R',
      `^${name.replace(/[^\w-]/g, '.')}$`,
    ];
    return { ...test, name, command: commandLine(invocation, words, context) };
  };
  return {
    tests: tests.map(read),
    complete: complete || entries.some(({ line }) => line.startsWith('No tests were found')),
  };
};

/** PHPUnit's report, or Pest's, whose `file` has the test's name after it. */
export const readPhpunit: Wrapped = (invocation, _entries, context) => {
  const { tests = [], complete = false } = reportOf(invocation) ?? {};
  const read = (test: Found): Found => {
    const titles = test.name.split(' > ').slice(-2);
    const file = test.file?.replace(/::.*/s, '');
    const filter = ['--filter', titles.at(-1)?.replace(/ with data set .*/s, '') ?? ''];
    const words = [invocation.program ?? 'phpunit', ...filter, ...(file ? [pathFrom(invocation.cwd, file)] : [])];
    return { ...test, name: titles.join(' > '), file, command: commandLine(invocation, words, context) };
  };
  return { tests: tests.map(read), complete };
};
