import { join } from 'node:path';
import { PassThrough } from 'node:stream';
import type { Service } from '../../config/settings.ts';
import { formatDuration, sleep } from '../../system/duration.ts';
import { readBytes, statIfPresent } from '../../system/files.ts';
import { runProcess } from '../../system/process.ts';
import {
  endProcessTree,
  lookAtTree,
  newMark,
  type ProcessTree,
  processesHolding,
  withMark,
} from '../../system/process-tree.ts';
import { clipStart, codeSpan, oneLine, plain } from '../../system/text.ts';
import { checkEnv, runCommand } from '../command.ts';
import { isTaken } from './ports.ts';

const ASK_EVERY_MS = 100;
/** With none of its processes left, only something like a container can still come up. */
const WITH_NO_PROCESS_MS = 30_000;
/** How long a `start` has to find that the server on its port is its own, and exit. */
const ON_TAKEN_PORT_MS = 10_000;
const SHOWN_BYTES = 4000;

/**
 * The output goes to a file, since a pipe would break under a daemon once `start` has exited. Redis and nginx write their
 * title over their environment, and with it goes the mark. They keep the files that they were given open.
 */
const HELD_DESCRIPTOR = 9;
const WITH_LOG = `exec >>"$0" 2>&1 ${HELD_DESCRIPTOR}<"$0"; exec /bin/sh -c "$1"`;

/** A port that `ready` names by its number, and on which something listens. */
async function takenPortIn(ready: string): Promise<number | undefined> {
  const named = Array.from(ready.matchAll(/(?::|-p ?|port[ =])(\d{4,5})\b/gi), ([, port]) => Number(port));
  for (const port of named) if (await isTaken(port)) return port;
  return undefined;
}

/** One of `services`, run from this process's folder. Its `start` may stay in the foreground, or leave a daemon and exit. */
export class RunningService {
  private readonly mark = newMark();
  private readonly log: string;
  private readonly failed = new AbortController();
  private exited: { code: number; at: number } | undefined;

  constructor(
    private readonly service: Service,
    logFolder: string,
  ) {
    this.log = join(logFolder, `${this.mark}.log`);
  }

  /** Starts it, and waits until it is ready. Returns what went wrong, if anything did. */
  async bringUp(withinMs: number, signal: AbortSignal): Promise<string | undefined> {
    const { start, ready } = this.service;
    const taken = await takenPortIn(ready);
    const started = Date.now();
    // Python would hold back the output that tells why a server is not ready.
    const env = checkEnv(withMark({ PYTHONUNBUFFERED: '1', ...process.env }, this.mark));
    // Some development servers end when their input does.
    const options = { env, input: new PassThrough(), leaveChildren: true };
    void runProcess('/bin/sh', ['-c', WITH_LOG, this.log, start], options).then(({ exitCode }) => {
      this.exited = { code: exitCode, at: Date.now() };
      if (exitCode !== 0) this.failed.abort();
    });
    const over = AbortSignal.any([signal, this.failed.signal]);
    while (taken && !this.exited && !over.aborted && Date.now() < started + ON_TAKEN_PORT_MS)
      await sleep(ASK_EVERY_MS, over);
    if (taken && this.exited?.code !== 0)
      return this.problem(
        `cannot have port ${taken}, where another server listens. Put $GOAL_LOOP_PORT for that number in \`services\` in LOOP.md`,
      );

    const [cwd, goingBy] = [process.cwd(), `going by ${codeSpan(oneLine(ready))}`];
    for (; ; await sleep(ASK_EVERY_MS, over)) {
      const timeoutMs = Math.max(1000, started + withinMs - Date.now());
      const { passed, output } = await runCommand(ready, { root: cwd, cwd, env: {}, timeoutMs, signal: over });
      if (this.exited?.code) return this.problem(`exited with ${this.exited.code}`);
      if (passed || signal.aborted) return undefined;
      if (Date.now() > started + withinMs)
        return this.problem(`was not ready within ${formatDuration(withinMs)}, ${goingBy}`, output);
      if (this.exited && Date.now() > this.exited.at + WITH_NO_PROCESS_MS && lookAtTree(this.tree()).length === 0)
        return this.problem(`ended without getting ready, ${goingBy}`, output);
    }
  }

  end(): Promise<void> {
    return endProcessTree(this.tree());
  }

  private tree(): ProcessTree {
    return { mark: this.mark, seen: processesHolding(this.log, HELD_DESCRIPTOR) };
  }

  private problem(how: string, readySaid = ''): string {
    const size = statIfPresent(this.log)?.size ?? 0;
    const printed = size > 0 ? plain(readBytes(this.log, Math.max(0, size - SHOWN_BYTES)).toString()).trim() : '';
    return [
      `The service ${codeSpan(oneLine(this.service.start))} ${how}. Its last output:`,
      printed || '(It printed nothing.)',
      ...(readySaid.trim() ? ['That of `ready`:', clipStart(readySaid.trim(), 1000)] : []),
    ].join('\n');
  }
}
