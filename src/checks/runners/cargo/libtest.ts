import type { Found } from '../runner.ts';

export interface Libtest {
  /** In the order of their names: threads finish in any order. */
  tests: Found[];
  /** Every run that was announced came to its summary, and the summary agrees with the lines. */
  complete: boolean;
}

const STATUSES: Record<string, Found['status']> = { ok: 'passed', FAILED: 'failed', ignored: 'skipped' };
const MODE = / - (should panic|compile fail|compile)$/;

/** The panic's message first, without the thread's id, which differs in every run. */
function messageFirst(output: string): string {
  const text = output.replace(/^note: run with `RUST_BACKTRACE.*\n?/gm, '');
  const panic = text.match(/^thread '.*' (?:\(\d+\) )?panicked at (.*):\n/m);
  if (!panic) return text;
  const start = panic.index ?? 0;
  return `${text.slice(start + panic[0].length).trim()}\n    at ${panic[1]}\n${text.slice(0, start)}`;
}

/** Reads what one Rust test binary printed. */
export function readLibtest(lines: string[]): Libtest {
  const tests = new Map<string, Found>();
  let state: 'idle' | 'running' | 'details' = 'idle';
  let announced = 0;
  let pending: string | undefined;
  let described: Found | undefined;
  for (const line of lines) {
    const count = state === 'idle' ? line.match(/^running (\d+) tests?$/)?.[1] : undefined;
    if (count) {
      announced += Number(count);
      state = 'running';
    } else if (/^test result: (ok|FAILED)\. \d+ passed/.test(line)) {
      state = 'idle';
      described = undefined;
    } else if (state !== 'idle' && /^(failures|successes):$/.test(line)) {
      // What the tests printed follows, and none of it is a result.
      state = 'details';
      described = undefined;
    } else if (state === 'details') {
      const heading = line.match(/^---- (.+) stdout ----$/)?.[1];
      if (heading) described = tests.get(heading);
      else if (described) described.failure = `${described.failure ?? ''}${line}\n`;
    } else if (state === 'running') {
      // With one thread, what a test lets through comes between its name and its result.
      const [, name, rest = line] = (pending ? undefined : line.match(/^test (.+?) \.\.\.(?: (.*))?$/)) ?? [];
      pending = name?.replace(MODE, '') ?? pending;
      const status = STATUSES[rest.match(/^(ok|FAILED|ignored)(?:$|, | <| \()/)?.[1] ?? ''];
      if (!pending || !status) continue;
      tests.set(pending, { name: pending, status });
      pending = undefined;
    }
  }
  for (const test of tests.values()) test.failure &&= messageFirst(test.failure);
  const order = new Intl.Collator('en', { numeric: true }).compare;
  return {
    tests: [...tests.values()].sort((a, b) => order(a.name, b.name)),
    complete: state === 'idle' && tests.size === announced,
  };
}
