import { closeSync } from 'node:fs';
import { constants } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline/promises';
import { setFlagsFromString } from 'node:v8';
import { saveRunnersError } from '../app/detach.ts';
import { summaryLines } from '../app/terminal/status.ts';
import { bold, dim, yellow } from '../app/terminal/style.ts';
import { statusOf } from '../app/views/status.ts';
import { exitCodeOf } from '../app/views/verdict.ts';
import type { Proposal } from '../cycle/planning/weigh.ts';
import { proposalText } from '../cycle/planning/words.ts';
import type { Loop } from '../loop/loop.ts';
import { runnerOf } from '../loop/runner.ts';
import { type RunOptions, runLoop } from '../runner/runner.ts';
import type { RunListener } from '../runner/worker-pool.ts';
import { selectorOf } from '../state/locate.ts';
import { Refusal } from '../system/errors.ts';
import { maskSecrets } from '../system/secrets.ts';
import { LiveDisplay } from './live-display.ts';
import { print, warn } from './output.ts';

export interface ForegroundOptions extends Omit<RunOptions, 'signal'> {
  yes?: boolean | undefined;
  /** Print an event a line, as `log --json` does. */
  json?: boolean | undefined;
}

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

async function confirm(
  loop: Loop,
  proposal: Proposal,
  yes: boolean,
  say: (lines: string[]) => void,
  signal: AbortSignal,
): Promise<string | undefined> {
  say(['', bold('The agent proposes this.'), '', ...proposalText(proposal).split('\n'), '']);
  if (yes) return undefined;
  if (process.stdin.isTTY && process.stdout.isTTY) {
    const terminal = createInterface({ input: process.stdin, output: process.stdout });
    const answer = await terminal.question('Work toward it? [y/N, or say what to change] ', { signal }).catch(() => '');
    terminal.close();
    if (/^\s*(y|yes|yeah|yep|ok)\W*$/i.test(answer)) return undefined;
    if (!/^\s*(n|no)?\P{L}*$/iu.test(answer)) return answer;
  }
  const file = join(loop.anchor, 'LOOP.md');
  throw new Refusal('The criteria are not confirmed.', { name: 'answer-proposal', select: selectorOf(loop), file });
}

/** As it exits Node restores the terminal's settings, and aborts where that terminal is gone. */
function closeStdio(): void {
  for (const fd of [0, 1, 2]) closeSync(fd);
}

/** False where the run has not begun, or the ledger cannot be written. */
function askToStopAfterCycle(loop: Loop): boolean {
  try {
    if (runnerOf(loop)?.pid !== process.pid) return false;
    loop.ledger.append({ type: 'stop-asked', afterCycle: true });
    return true;
  } catch {
    return false;
  }
}

/** Runs a loop in this terminal, and returns the exit code. The first Ctrl-C lets the cycle finish; any other signal ends it now. */
export async function runInForeground(loop: Loop, options: ForegroundOptions): Promise<number> {
  // Left alone, V8 lets garbage grow to four times the live heap: 300 MB over a large diff, of which 40 are in use.
  setFlagsFromString('--heap-growing-percent=30');
  const display = new LiveDisplay((options.workers ?? 1) > 1);
  const say = (lines: string[]): void =>
    options.json ? void process.stderr.write(`${lines.join('\n')}\n`) : display.lines(lines);
  const controller = new AbortController();
  let received: (typeof SIGNALS)[number] | undefined;
  const onSignal = (name: (typeof SIGNALS)[number]): void => {
    const gentle = name === 'SIGINT' && !received && askToStopAfterCycle(loop);
    if (name === 'SIGHUP' && !process.listeners('exit').includes(closeStdio)) process.on('exit', closeStdio);
    received = name;
    if (gentle) say([yellow('  Press Ctrl-C again to end the cycle now. Its step is saved either way.')]);
    else controller.abort(`goal-loop got ${name}.`);
  };
  const listener: RunListener = {
    onStart: (lines) => say([bold(`goal-loop: ${loop.project}`), ...lines.map((line) => dim(`  ${line}`)), '']),
    onEvent: (event) => (options.json ? print(JSON.stringify(event)) : display.event(event)),
    onAction: (worker, action, by) => options.json || display.action(worker, action, by),
    onWarning(message) {
      display.lines([]);
      warn(maskSecrets(message));
    },
    acceptsUnread: options.yes === true,
    confirm(proposal, signal) {
      display.rest();
      return confirm(loop, proposal, options.yes === true, say, signal);
    },
  };
  for (const name of SIGNALS) process.on(name, onSignal);
  try {
    await runLoop(loop, { ...options, signal: controller.signal }, listener);
  } catch (error) {
    saveRunnersError(loop, error);
    // A detached runner's last words go to its log.
    if (error instanceof Error) error.message = maskSecrets(error.message);
    throw error;
  } finally {
    display.rest();
    for (const name of SIGNALS) process.off(name, onSignal);
  }
  const status = await statusOf(loop);
  say(['', ...summaryLines(loop, status)]);
  return received && status.reason === 'sentinel' ? 128 + constants.signals[received] : exitCodeOf(status);
}
