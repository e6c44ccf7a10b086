import { beginCycle } from '../../cycle/begin.ts';
import type { Stop } from '../../cycle/decide.ts';
import { finishCycle } from '../../cycle/finish.ts';
import { acceptProposal, type Proposal } from '../../cycle/proposal.ts';
import { Refusal } from '../../system/errors.ts';
import { type AgentPool, isOutage } from './agent-pool.ts';
import { type TurnSetting, takeTurn } from './turn.ts';
import { sitOut } from './waits.ts';

export interface WorkSetting extends TurnSetting {
  pool: AgentPool;
  /** Puts proposed criteria to the person. Throws a refusal where they do not agree. */
  confirm(proposal: Proposal): Promise<void>;
  onWait(message: string | undefined): void;
}

const MOST_PROPOSALS = 2;

/** One worker's cycles, until the loop says stop. Undefined where the signal ended them. */
export async function work(setting: WorkSetting): Promise<Stop | undefined> {
  const { loop, worker, signal, pool } = setting;
  let proposals = 0;
  while (!signal.aborted) {
    const next = await beginCycle(loop, worker);
    if (next.kind === 'stop') return next;
    if (next.kind === 'wait') {
      setting.onWait(next.why === 'busy' ? undefined : next.message);
      await sitOut(loop, worker, next, signal);
    } else if (next.kind === 'confirm') {
      await setting.confirm(next);
      acceptProposal(loop, next);
    } else if (signal.aborted || (next.cycle.purpose === 'propose' && proposals >= MOST_PROPOSALS)) {
      await finishCycle(loop, worker, next.cycle.cycle, { outage: 'the agent was not called' });
      if (signal.aborted) break;
      throw new Refusal(
        'The goal has no check that is red now, and the agent proposed none that could be used. Write one under "Definition of Done" in LOOP.md, or scaffold with --dod.',
      );
    } else {
      const agent = pool.current();
      const { turn, result } = await takeTurn(setting, agent, next);
      const { failure } = result;
      await finishCycle(loop, worker, next.cycle.cycle, turn);
      if (!failure || !isOutage(failure)) {
        if (next.cycle.purpose === 'propose') proposals++;
        pool.noteAnswer();
        continue;
      }
      const wait = pool.noteOutage(agent, failure);
      if (wait) loop.ledger.append({ type: 'waiting', wait });
      else loop.ledger.append({ type: 'noticed', message: `${failure.message} Going on with ${pool.current().name}.` });
    }
  }
  return undefined;
}
