import { constants } from 'node:os';
import { Readable } from 'node:stream';
import { execa } from 'execa';
import { LONGEST_TIMER_MS } from './duration.ts';
import { errorCode } from './errors.ts';
import { canSeeProcesses, type ProcessId, statProcess } from './process-id.ts';
import { endGroupOfChild, endProcessTree, followTree, newMark, type ProcessTree, withMark } from './process-tree.ts';
import { Tail } from './tail.ts';

export interface ProcessOptions {
  cwd?: string | undefined;
  /** Laid over this process's environment; undefined removes a variable. */
  env?: NodeJS.ProcessEnv | undefined;
  /** Written to stdin, which is then closed. Without it stdin is closed from the start. */
  input?: string | Buffer | Readable | undefined;
  timeoutMs?: number | undefined;
  signal?: AbortSignal | undefined;
  /** How much of the end of each stream the result holds. 8 MB unless given. */
  keepBytes?: number | undefined;
  /** Leave alone what the process started and left behind. A timeout or an abort still ends it all. */
  leaveChildren?: boolean | undefined;
  onStart?: ((id: ProcessId) => void) | undefined;
  onOutput?: ((chunk: Buffer, stream: 'stdout' | 'stderr') => void) | undefined;
}

export interface ProcessResult {
  /** 128+n after signal n, and 127 where the program could not be started, as in a shell. */
  exitCode: number;
  ending: 'exited' | 'timeout' | 'aborted' | 'not-started';
  stdout: string;
  stderr: string;
  /** Both streams, in the order of arrival. */
  output: string;
  truncated: boolean;
  durationMs: number;
}

/** A child left in the background can hold the pipes open for ever. */
const PIPE_GRACE_MS = 200;
const YOUNG_MS = 2000;

/**
 * The one way to run a program. It gets a session of its own: Ctrl-C does not reach it and it has no
 * terminal to prompt on. Never throws for a failure of the program.
 */
export async function runProcess(file: string, args: string[], options: ProcessOptions = {}): Promise<ProcessResult> {
  const started = Date.now();
  const keepBytes = options.keepBytes ?? 8 << 20;
  const tails = { stdout: new Tail(keepBytes), stderr: new Tail(keepBytes), output: new Tail(keepBytes) };
  const result = (exitCode: number, ending: ProcessResult['ending']): ProcessResult => ({
    exitCode,
    ending,
    stdout: tails.stdout.text(),
    stderr: tails.stderr.text(),
    output: tails.output.text(),
    truncated: tails.output.truncated,
    durationMs: Date.now() - started,
  });
  if (options.signal?.aborted) return result(143, 'aborted');

  const mark = newMark();
  const child = execa(file, args, {
    cwd: options.cwd,
    env: withMark({ ...process.env, ...options.env }, mark),
    extendEnv: false,
    stdin: options.input === undefined ? 'ignore' : 'pipe',
    detached: true,
    buffer: false,
    reject: false,
  });
  const { pid } = child;
  if (pid === undefined) {
    const failure = await child;
    const reason = Buffer.from(`${file} could not be started (${errorCode(failure) ?? failure.shortMessage})`);
    tails.stderr.push(reason);
    tails.output.push(reason);
    return result(127, 'not-started');
  }

  const root = statProcess(pid);
  options.onStart?.({ pid, start: root?.start ?? '' });
  for (const stream of ['stdout', 'stderr'] as const) {
    child[stream]?.on('data', (chunk: Buffer) => {
      tails[stream].push(chunk);
      tails.output.push(chunk);
      options.onOutput?.(chunk, stream);
    });
  }
  // A program may exit without reading its input.
  child.stdin?.on('error', () => {});
  if (options.input instanceof Readable && child.stdin) options.input.pipe(child.stdin);
  else child.stdin?.end(options.input ?? '');

  const tree: ProcessTree = { mark, root };
  const stopFollowing = options.leaveChildren ? undefined : followTree(tree);
  const endAll = (): Promise<void> =>
    canSeeProcesses()
      ? endProcessTree({ ...tree, firstPid: Date.now() - started < YOUNG_MS ? pid : undefined })
      : endGroupOfChild(pid, () => child.exitCode === null && child.signalCode === null);
  let ending: ProcessResult['ending'] = 'exited';
  let ended: Promise<void> | undefined;
  const end = (why: ProcessResult['ending']): void => {
    if (ended) return;
    ending = why;
    ended = endAll();
  };
  const abort = (): void => end('aborted');
  const timer = options.timeoutMs && setTimeout(end, Math.min(options.timeoutMs, LONGEST_TIMER_MS), 'timeout');
  options.signal?.addEventListener('abort', abort);

  // execa's own promise waits for the pipes too.
  await new Promise((resolve) => child.once('exit', resolve));
  clearTimeout(timer);
  stopFollowing?.();
  options.signal?.removeEventListener('abort', abort);
  await (ended ?? (options.leaveChildren ? undefined : endAll()));
  // The timer may fire while this process is busy: the immediate lets the pipes deliver what they hold first.
  const closePipes = (): void => {
    child.stdout?.destroy();
    child.stderr?.destroy();
  };
  const grace = setTimeout(setImmediate, PIPE_GRACE_MS, closePipes);
  await child;
  clearTimeout(grace);
  return result(child.signalCode ? 128 + constants.signals[child.signalCode] : (child.exitCode ?? 1), ending);
}
