import { readReply } from '../cycle/replies/report.ts';
import type { Loop } from '../loop/loop.ts';
import { readStepStart } from '../loop/step-start.ts';
import { workerStore } from '../loop/worker.ts';
import { openCycles } from '../state/state.ts';
import { type ChatOptions, type ChatReply, chatDone } from './chat.ts';

export function openBrief(loop: Loop): string | undefined {
  const [open] = openCycles(loop.ledger.read());
  return open && readStepStart({ store: workerStore(loop, open.worker, open.workspace) })?.brief;
}

/**
 * The agent has ended its turn. `rearmed` is the last cycle that it was put back to work on. A brief that it fetched
 * by itself and has not touched comes again, once; after that an idle turn is a cycle, so the loop gets stuck or reaches a limit.
 */
export function endTurn(
  loop: Loop,
  lastWords: string,
  rearmed: number | undefined,
  options: ChatOptions,
): Promise<ChatReply> {
  const [open] = openCycles(loop.ledger.read());
  const turn = readReply(lastWords, openBrief(loop) ?? '');
  return chatDone(loop, turn, { ...options, onlyIfTouched: !turn.report && open?.cycle !== rearmed });
}
