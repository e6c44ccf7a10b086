import { readIfPresent } from '../../system/files.ts';
import { commandLine, exactly, pathFrom } from './alone.ts';
import { type Found, fullName, type Runner } from './runner.ts';

interface Event {
  type: 'test:enqueue' | 'test:start' | 'test:pass' | 'test:fail' | 'test:stderr' | 'test:plan';
  name: string;
  nesting: number;
  file: string;
  isFile?: boolean;
  isSuite?: boolean;
  skip?: boolean;
  todo?: boolean;
  failureType?: string;
  /** What killed a file's process. */
  signal?: string;
  text?: string;
}

/** A test or suite that has started. Which of the two it is shows only at its end. */
interface Open {
  name: string;
  failed: { test: Found; titles: string[]; cancelled: boolean }[];
}

const DROPPED =
  /^--(test$|test-(reporter|name-pattern|skip-pattern|shard|coverage|rerun)|experimental-test-coverage|watch)/;

function keptNodeArgs(args: string[]): string[] {
  const isValueOfDropped = (index: number): boolean =>
    DROPPED.test(args[index - 1] ?? '') && !args[index]?.startsWith('-');
  return args.filter((arg, index) => !DROPPED.test(arg) && !isValueOfDropped(index));
}

function statusOf(event: Event): Found['status'] {
  if (event.todo) return 'todo';
  if (event.type === 'test:fail' && !(event.skip && event.failureType === 'cancelledByParent')) return 'failed';
  return event.skip ? 'skipped' : 'passed';
}

/** Node prints the offending source line before the error of a file that does not load. */
function messageFirst(stderr: string): string {
  const start = stderr.search(/^\w*(Error|Exception)\b/m);
  const text = start > 0 ? `${stderr.slice(start).trim()}\n\n${stderr.slice(0, start)}` : stderr;
  return text.replace(/^Node\.js v[\d.]+$/m, '');
}

/** Node passes a file in which no test ran. One that does not use node:test is a script of bare assertions. */
function isScript(file: string): boolean {
  const source = readIfPresent(file) ?? '';
  return source.trim() !== '' && !/['"]node:test['"]/.test(source);
}

export const readNodeTest: Runner<Event, { version: string; script?: string }> = (invocation, events, context) => {
  const node = ['node', ...keptNodeArgs(invocation.nodeArgs ?? []), '--test'];
  const alone = (file: string, titles: string[] = []): string => {
    // Node 20 matches a test's own name only; later versions also match it with its suites.
    const name = Number.parseInt(invocation.version, 10) > 20 ? titles.join(' ').trim() : titles.at(-1);
    const filter = name ? [`--test-name-pattern=${exactly(name)}`] : [];
    return commandLine(invocation, [...node, ...filter, pathFrom(invocation.cwd, file)], context);
  };
  const tests: Found[] = [];
  const failures: Open['failed'] = [];
  const stderr = new Map<string, string>();
  const unreported = new Map<string, number>();
  const settled = new Set<string>();
  const open: Open[] = [];
  let ended = false;
  const failFile = (file: string, failure: string | undefined): void => {
    tests.push({ name: '', file, status: 'failed', wholeFile: true, failure, command: alone(file) });
  };

  for (const event of events) {
    const { type, file, nesting } = event;
    if (type === 'test:plan') ended = true;
    else if (type === 'test:stderr') stderr.set(file, `${stderr.get(file) ?? ''}${event.text}`.slice(-16_000));
    else if (event.isFile) {
      if (type === 'test:fail') failFile(file, messageFirst(stderr.get(file) ?? '').trim() || event.text);
      if (type === 'test:pass') tests.push({ name: '', file, status: 'passed', wholeFile: true });
      if (type === 'test:pass') settled.add(file);
    } else if (type === 'test:enqueue') unreported.set(file, (unreported.get(file) ?? 0) + 1);
    else if (type === 'test:start') open.splice(nesting, open.length, { name: event.name, failed: [] });
    else {
      unreported.set(file, (unreported.get(file) ?? 0) - 1);
      const inner = open[nesting]?.failed ?? [];
      const titles = [...open.slice(0, nesting).map(({ name }) => name), event.name];
      const byChildren = event.failureType === 'subtestsFailed';
      open[nesting - 1]?.failed.push(...inner);
      if (event.isSuite) {
        const isOwnFault = !byChildren && event.failureType !== 'cancelledByParent';
        if (statusOf(event) !== 'failed' || !isOwnFault) continue;
        failFile(file, event.text);
        for (const child of inner) if (child.cancelled) child.test.failure = event.text;
        continue;
      }
      // A subtest cannot run without the test whose code makes it.
      for (const child of inner) child.titles = titles;
      const test: Found = { name: fullName(titles), file, status: statusOf(event) };
      tests.push(test);
      if (test.status !== 'failed') continue;
      test.failure = (byChildren && inner[0]?.test.failure) || event.text;
      const failure = { test, titles, cancelled: event.failureType === 'cancelledByParent' };
      failures.push(failure);
      open[nesting - 1]?.failed.push(failure);
    }
  }
  for (const { test, titles } of failures) test.command = alone(test.file ?? '', titles);
  const cutShort = [...unreported].filter(([file, count]) => count > 0 && !settled.has(file));
  for (const [file] of cutShort) failFile(file, 'The file ended before all of its tests had run.');
  const complete = ended && cutShort.length === 0 && !events.some(({ signal }) => signal);
  return { tests, complete, ranUnnamed: [...settled].some(isScript) };
};
