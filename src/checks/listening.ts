import { rmSync } from 'node:fs';
import { inStore } from '../state/store.ts';
import { readCache, writeAtomic } from '../system/files.ts';
import { shortHash } from '../system/hash.ts';
import { maskSecrets } from '../system/secrets.ts';
import { codeSpan, oneLine } from '../system/text.ts';
import type { CommandResult } from './command.ts';
import { withOutputOf } from './runners/read-run.ts';
import { UNFINISHED } from './runners/runner.ts';
import type { TestRun } from './test-report.ts';

/*
 * Listening to a test command must never change its result. So a run that does not start, breaks down or hangs is
 * compared with a plain one, which has none of our reporters, preloads and shims.
 */

/** One run of the command. `limitMs` shortens its usual time limit. */
export type Attempt = (how: { listens: boolean; limitMs?: number }) => Promise<TestRun>;

/** What the last comparison showed. */
interface Comparison {
  /** How the run that was listened to ended, and how long it took. */
  ending: CommandResult['ending'];
  listenedMs: number;
  /** Set where the plain run did better. */
  fault?: TestRun['listeningFault'];
  runsSince: number;
}

/** A run that only serves a comparison is made each time where it is this quick, and otherwise once in so many runs. */
const QUICK_MS = 3000;
const COMPARE_EVERY = 10;

/** Keeps a command's last comparison for later runs and processes. With no store, it keeps nothing. */
export class LastComparison {
  private readonly file: string | undefined;

  constructor(store: string | undefined, command: string) {
    this.file = store && inStore(store, 'listeningFaults', shortHash(command));
  }

  read(): Comparison | undefined {
    return this.file ? readCache<Comparison>(this.file) : undefined;
  }

  write(comparison: Comparison): void {
    if (this.file) writeAtomic(this.file, JSON.stringify(comparison), 0o600);
  }

  forget(): void {
    if (this.file) rmSync(this.file, { force: true });
  }
}

/** Whether the run hung, or failed before its tests could say why. */
function isUnexplained({ result, report, wasBusy }: TestRun): boolean {
  if (result.ending === 'timeout') return !wasBusy;
  if (result.passed || result.ending === 'aborted') return false;
  const finished = report?.tests.filter(({ wholeFile, failure }) => !wholeFile && failure !== UNFINISHED) ?? [];
  const someFailed = finished.some(({ status }) => status === 'failed');
  return !someFailed && !(report?.complete && finished.length > 0);
}

function didBetter(plain: CommandResult, listened: CommandResult): boolean {
  return plain.passed || (listened.ending === 'timeout' && plain.ending === 'exited');
}

function mayWait(last: Comparison, extraRunMs: number): boolean {
  return extraRunMs > QUICK_MS && last.runsSince + 1 < COMPARE_EVERY;
}

/** Once a plain run has shown how long the command takes, a hang is not waited for as long. */
function patienceAfter(plain: CommandResult): number {
  return 5 * plain.durationMs + 10_000;
}

/** For a command that our listening has broken before. Listening is tried again, since the project may have changed. */
async function runPlainFirst(attempt: Attempt, notes: LastComparison, last: Comparison): Promise<TestRun> {
  const plain = { ...(await attempt({ listens: false })), listeningFault: last.fault };
  if (plain.result.ending !== 'exited' || mayWait(last, last.listenedMs)) {
    notes.write({ ...last, runsSince: last.runsSince + 1 });
    return plain;
  }
  const listened = await attempt({ listens: true, limitMs: patienceAfter(plain.result) });
  if (listened.result.ending === 'aborted') return listened;
  if (isUnexplained(listened)) {
    notes.write({ ...last, listenedMs: listened.result.durationMs, runsSince: 0 });
    return plain;
  }
  notes.forget();
  return listened;
}

/**
 * Runs a test command and listens to it, unless that is what makes it fail. A selection of tests that fails is not
 * compared: a plain run cannot select, and the caller runs the whole suite where a selection explains nothing.
 */
export async function runUnharmed(attempt: Attempt, notes: LastComparison, isSelection: boolean): Promise<TestRun> {
  const last = notes.read();
  if (last?.fault) return runPlainFirst(attempt, notes, last);
  const listened = await attempt({ listens: true });
  const { ending, durationMs } = listened.result;
  if (ending === 'aborted' || (isSelection && ending === 'exited')) return listened;
  if (!isUnexplained(listened)) {
    if (last) notes.forget();
    return listened;
  }
  if (last?.ending === ending && mayWait(last, durationMs)) {
    notes.write({ ...last, runsSince: last.runsSince + 1 });
    return listened;
  }

  const plain = await attempt({ listens: false });
  if (plain.result.ending === 'aborted') return plain;
  const comparison = { ending, listenedMs: durationMs, runsSince: 0 };
  if (!didBetter(plain.result, listened.result)) {
    notes.write(comparison);
    // Our fault may still hide the project's own, so the plain run's words are the ones to act on.
    return plain.result.ending === ending ? withOutputOf(plain.result, listened) : listened;
  }
  // A flaky suite also fails and then passes. Its failure stands, and the gate has its own way with it.
  const again = await attempt({ listens: true, limitMs: patienceAfter(plain.result) });
  if (again.result.ending === 'aborted') return again;
  if (!isUnexplained(again)) return listened;
  const fault = ending === 'timeout' ? 'hangs' : 'fails';
  notes.write({ ...comparison, fault });
  return { ...plain, listeningFault: fault };
}

export function describeListeningFault({ result, listeningFault }: TestRun): string | undefined {
  if (!listeningFault) return undefined;
  const command = codeSpan(oneLine(maskSecrets(result.command)));
  return `${command} ${listeningFault === 'hangs' ? 'hangs' : 'fails'} only while goal-loop listens to its tests. That is goal-loop's fault, not the project's. It now runs without that, and is judged by its exit code alone.`;
}
