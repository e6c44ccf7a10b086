import { realpathSync } from 'node:fs';
import { clip, clipStart } from '../../system/text.ts';
import type { CheckContext, CommandResult } from '../command.ts';
import type { TestCase, TestReport, TestRun } from '../test-report.ts';
import { readAva } from './ava.ts';
import { readCargo } from './cargo/cargo.ts';
import { readGo } from './go/go.ts';
import { readJest } from './jest.ts';
import { readJunit } from './junit.ts';
import { readMocha } from './mocha.ts';
import { readNodeTest } from './node-test.ts';
import { readPlaywright } from './playwright.ts';
import { readPytest } from './pytest.ts';
import type { Recording } from './recordings.ts';
import { buildReport } from './report.ts';
import { readMinitest, readRspec } from './ruby.ts';
import type { Found, Reading, Runner } from './runner.ts';
import { readTap } from './tap.ts';
import { readTape } from './tape.ts';
import { readUnittest } from './unittest.ts';
import { readVitest } from './vitest.ts';
import { readBun, readCtest, readNextest, readPhpunit } from './wrapped.ts';

const RUNNERS: Record<string, Runner<never, never>> = {
  'node:test': readNodeTest,
  vitest: readVitest,
  jest: readJest,
  mocha: readMocha,
  tape: readTape,
  pytest: readPytest,
  'go test': readGo,
  'cargo test': readCargo,
  ava: readAva,
  playwright: readPlaywright,
  unittest: readUnittest,
  'bun test': readBun,
  'cargo nextest': readNextest,
  ctest: readCtest,
  phpunit: readPhpunit,
  rspec: readRspec,
  minitest: readMinitest,
};

/** What a test command left behind. */
export interface Traces {
  result: CommandResult;
  recordings: Recording[];
  junitFiles: string[];
}

function readRecordings(recordings: Recording[], context: CheckContext): Reading[] {
  return recordings.flatMap(({ invocation, entries }) => {
    // Each runner is written together with the reporter whose recording it reads.
    const reading = RUNNERS[invocation.runner]?.(invocation as never, entries as never[], context);
    return reading ? [{ runner: invocation.runner, ...reading }] : [];
  });
}

/** The last word of a name survives however a reporter joins suites and tests. */
function lastWord(name: string): string {
  return name.split(/[^\p{L}\p{N}]+/u).findLast(Boolean) ?? '';
}

/** A runner that was recorded may also write a JUnit file of the same tests. */
function withoutRepeats(files: Reading[], recorded: Reading[]): Reading[] {
  if (recorded.length === 0) return files;
  const known = recorded.flatMap(({ tests }) => tests);
  const words = new Set(known.flatMap(({ name, file = '' }) => [name, file, file.replace(/\.\w+$/, '')].map(lastWord)));
  return files.filter(({ tests }) => tests.filter(({ name }) => !words.has(lastWord(name))).length > tests.length / 2);
}

const BROKE_DOWN = ' did not finish.\n';

function breakdownText(runner: string, output: string): string {
  return `${runner}${BROKE_DOWN}${clipStart(output.trim(), 3000)}`;
}

/** The run with another result of the same command, whose output then also stands for a runner that broke down. */
export function withOutputOf(result: CommandResult, { report }: TestRun): TestRun {
  const retold = (test: TestCase): TestCase =>
    test.failure?.startsWith(`${test.name}${BROKE_DOWN}`)
      ? { ...test, failure: breakdownText(test.name, result.output) }
      : test;
  return report ? { result, report: { ...report, tests: report.tests.map(retold) } } : { result };
}

/** A runner that broke down before it could blame a file still has to show as a failure. */
function withBreakdown(reading: Reading, { output, command }: CommandResult): Reading {
  if (reading.complete || reading.tests.some(({ status }) => status === 'failed')) return reading;
  const failure = breakdownText(reading.runner, output);
  return { ...reading, tests: [...reading.tests, { name: '', status: 'failed', wholeFile: true, failure, command }] };
}

/** What reporters/selection.cjs and its like have recorded. */
function selectionOf(recordings: Recording[], root: string): Pick<TestReport, 'loads' | 'selected'> {
  const notes = recordings.map(({ invocation }) => invocation);
  const loads: Record<string, string[]> = {};
  const inside = (path: string): string => path.slice(root.length + 1);
  for (const [file, loaded] of notes.flatMap((note) => Object.entries(note.loads ?? {})))
    loads[inside(file)] = [...new Set([...(loads[inside(file)] ?? []), ...loaded.map(inside)])];
  const selected = notes.filter(({ runner }) => runner === 'selected');
  return {
    ...(notes.some((note) => note.loads) && { loads }),
    ...(selected.length > 0 && { selected: selected.some(({ byPackage }) => byPackage) ? 'packages' : 'files' }),
  };
}

/** The linters that failed in the test command, which reporters/preload.cjs let go on to the tests. */
export function lintFailures({ recordings, result }: Omit<Traces, 'junitFiles'>): Found[] {
  const programs = recordings.flatMap(({ invocation }) =>
    invocation.runner === 'lint' ? (invocation.program ?? '') : [],
  );
  const names = programs.map((program) => /([\w-]+)\/(?:bin\/|dist\/)?[^/]+$/.exec(program)?.[1]);
  return names.map((name) => ({
    name: `the linter ${name}`,
    status: 'failed',
    wholeFile: true,
    failure: clip(result.output.trim(), 3000),
  }));
}

export async function readRun(traces: Traces, context: CheckContext): Promise<TestReport | undefined> {
  const { result, junitFiles } = traces;
  const recordings = traces.recordings.filter(
    ({ invocation }) => !['loads', 'selected', 'lint'].includes(invocation.runner),
  );
  const tap = recordings.length === 0 ? readTap(result.stdout) : undefined;
  if (!tap && recordings.length === 0 && junitFiles.length === 0) return undefined;
  // Runners report paths with their links resolved.
  const real = { ...context, root: realpathSync(context.root), cwd: realpathSync(context.cwd) };
  const direct = tap ? [tap] : readRecordings(recordings, real);
  const inFiles = junitFiles.flatMap((path) => readJunit(path, result.command, real.cwd) ?? []);
  const readings = [...direct, ...withoutRepeats(inFiles, direct)];
  if (readings.length === 0) return undefined;
  const lints = lintFailures(traces).map((test): Reading => ({ runner: 'lint', tests: [test], complete: true }));
  const report = buildReport([...lints, ...readings.map((reading) => withBreakdown(reading, result))], real.root);
  return {
    ...report,
    ...selectionOf(traces.recordings, real.root),
    complete: report.complete && result.ending === 'exited',
  };
}
