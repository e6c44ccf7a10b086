import type { Loop } from '../loop/loop.ts';
import { Refusal } from '../system/errors.ts';
import { MARKS } from '../system/process-tree.ts';

/** The dashboard has checked its token; a command has to be told from the agent's. */
export type Caller = 'command' | 'dashboard';

export function isInsideCycle(loop: Loop): boolean {
  const driver = loop.ledger.read().run?.driver;
  if (driver?.kind === 'runner' && process.env[MARKS]?.includes(driver.mark)) return true;
  return process.env.GOAL_LOOP_CYCLE !== undefined && process.env.GOAL_LOOP_ANCHOR === loop.anchor;
}

export function mayBeAgent(loop: Loop): boolean {
  return isInsideCycle(loop) || (loop.ledger.read().run?.driver.kind === 'chat' && !process.stdin.isTTY);
}

/** `act` reads as the subject of a sentence: "Approving a card". */
export function verifyIsPerson(loop: Loop, act: string, caller: Caller = 'command'): void {
  if (caller === 'dashboard' || !mayBeAgent(loop)) return;
  const fix = isInsideCycle(loop)
    ? 'Say what you need in your report.'
    : 'While a chat drives the loop it needs a terminal or the dashboard; or run goal-loop stop first.';
  throw new Refusal(`${act} is for the person to do, not the agent. ${fix}`);
}
