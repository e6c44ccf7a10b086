import { dirname, resolve } from 'node:path';
import { commandLine, exactly, type Flags, keptFlags, pathFrom } from '../alone.ts';
import { type Found, type Runner, UNFINISHED } from '../runner.ts';
import { findGoPackage, type GoPackage, goModules, readGoPackage } from './sources.ts';

interface Event {
  Action: string;
  Package?: string;
  Test?: string;
  Output?: string;
  Code?: number;
}

interface Outcome {
  action?: 'pass' | 'fail' | 'skip';
  output: string;
}

interface PackageRun extends Outcome {
  tests: Map<string, Outcome>;
  /** The test binary printed its own last line. */
  finished?: boolean;
  failedToBuild?: boolean;
}

const FLAGS: Flags = {
  drop: /^--?(run|skip|json|count|failfast|shuffle|cover\w*|\w+profile|bench\w*|fuzz\w*|args)$/,
  valued: /^--?(run|skip|tags|\w+flags|exec|modfile|overlay|coverpkg|\w+profile|bench)$/,
  bare: /^--?(v|x|a|race|short|cover|json|failfast|trimpath|benchmem|fullpath)$/,
};
const STATUSES = { pass: 'passed', fail: 'failed', skip: 'skipped' } as const;
const FRAMING = /^\s*(=== [A-Z]+|--- (PASS|FAIL|SKIP):|(FAIL|PASS)(\t|$)).*\n?/gm;

function collect(events: Event[]): { packages: Map<string, PackageRun>; buildOutput: string } {
  const packages = new Map<string, PackageRun>();
  let buildOutput = '';
  for (const { Action, Package, Test, Output = '' } of events) {
    if (Action === 'build-output') buildOutput += Output;
    // Before go 1.24 this line is not JSON.
    const unbuilt = Test ? undefined : Output.match(/^FAIL\t(\S+) \[(build|setup) failed\]/)?.[1];
    const name = Package ?? unbuilt;
    if (!name) continue;
    const run: PackageRun = packages.get(name) ?? { tests: new Map(), output: '' };
    packages.set(name, run);
    if (unbuilt) Object.assign(run, { failedToBuild: true, action: 'fail' });
    if (!Test && /^(PASS|FAIL)\n$/.test(Output)) run.finished = true;
    if (Test?.startsWith('Benchmark')) continue;
    const outcome: Outcome = Test ? (run.tests.get(Test) ?? { output: '' }) : run;
    if (Test) run.tests.set(Test, outcome);
    if (outcome.output.length < 16_000) outcome.output += Output;
    // With -count a test runs several times, and one failure is a failure.
    if (Action in STATUSES && outcome.action !== 'fail') outcome.action = Action as keyof typeof STATUSES;
  }
  return { packages, buildOutput };
}

function textOf({ output }: Outcome): string {
  return output.replace(FRAMING, '').replace(/^ {4}/gm, '').trim();
}

/** The package's own errors, or all of them where the fault lies in something that it imports. */
function buildErrors(name: string, buildOutput: string): string {
  const blocks = buildOutput.split(/^(?=# )/m);
  const own = blocks.filter((block) => block.match(/^# \[?([^\s\]]+)/)?.[1]?.replace(/[_.]test$/, '') === name);
  return (own.length > 0 ? own : blocks).join('').replace(/^# .*\n/gm, '');
}

function testsOf(name: string, run: PackageRun, source: GoPackage | undefined): Found[] {
  const tests = [...run.tests].flatMap(([test, outcome]): Found[] => {
    const file = source?.declared.get(test.split('/')[0] ?? '');
    // Older versions of go take a line that a test prints for a test.
    if (source?.declared.size && !file) return [];
    const status = STATUSES[outcome.action ?? 'fail'];
    const failure = outcome.action ? textOf(outcome) : `${UNFINISHED}\n${textOf(outcome)}`;
    return [{ name: file ? test : `${name} ${test}`, file, status, failure }];
  });
  const failed = tests.filter(({ status }) => status === 'failed');
  for (const parent of failed.filter(({ failure }) => !failure)) {
    parent.failure = failed.find((test) => test.failure && test.name.startsWith(`${parent.name}/`))?.failure;
  }
  return tests;
}

export const readGo: Runner<Event> = (invocation, events, context) => {
  const { cwd, args, env } = invocation;
  const { packages, buildOutput } = collect(events);
  const modules = goModules(cwd);
  const flags = keptFlags(args, cwd, FLAGS);
  const files = args.filter((arg) => arg.endsWith('.go'));
  const has = (flag: RegExp): boolean => [...args, ...(env.GOFLAGS ?? '').split(' ')].some((arg) => flag.test(arg));
  const exit = events.find(({ Action }) => Action === 'exit');
  let complete = exit !== undefined && (packages.size > 0 || exit.Code === 0);

  const tests = [...packages].flatMap(([name, run]) => {
    const source = files[0] ? readGoPackage(dirname(resolve(cwd, files[0]))) : findGoPackage(name, modules);
    const target = files[0] ? files : [source ? `./${pathFrom(cwd, source.folder)}`.replace(/^\.\/\.$/, '.') : name];
    const alone = (filter: string[]): string =>
      commandLine(invocation, ['go', 'test', ...target, ...flags, ...filter], context);
    const found = testsOf(name, run, source);
    const failed = found.filter(({ status }) => status === 'failed');
    for (const test of failed) {
      test.command = alone(['-run', test.name.replace(`${name} `, '').split('/').map(exactly).join('/')]);
    }
    const whole = { name, file: failed[0]?.file ?? source?.declared.values().next().value, wholeFile: true };
    const endedEarly = !run.action || (!run.finished && found.length > 0) || (run.action === 'fail' && !run.finished);
    if ((endedEarly && !run.failedToBuild) || (failed.length > 0 && has(/^--?failfast/))) complete = false;
    if (endedEarly || (run.action === 'fail' && failed.length === 0)) {
      const text = [...run.tests.values(), run].map(textOf).join('\n');
      const crash = text.match(/^(panic|fatal error): .*/ms)?.[0] ?? (textOf(run) || UNFINISHED);
      const failure = run.failedToBuild ? buildErrors(name, buildOutput) : crash;
      found.push({ ...whole, status: 'failed', failure, command: alone([]) });
    } else if (has(/^--?(test\.)?(run|skip)(=|$)/)) {
      for (const [test, file] of source?.declared ?? []) {
        if (!run.tests.has(test)) found.push({ name: test, file, status: 'skipped' });
      }
    } else if (run.action === 'pass' && found.length === 0 && whole.file) found.push({ ...whole, status: 'passed' });
    return found;
  });
  return { tests, complete, ranUnnamed: events.some(({ Output = '' }) => /\d ns\/op\b/.test(Output)) };
};
