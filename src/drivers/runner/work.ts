import { type Briefing, beginCycle } from '../../cycle/begin.ts';
import type { Stop } from '../../cycle/decide.ts';
import { finishCycle } from '../../cycle/finish.ts';
import { acceptProposal, type Proposal } from '../../cycle/proposal.ts';
import { InfraError, Refusal } from '../../system/errors.ts';
import { endProcessTree } from '../../system/process-tree.ts';
import { type AgentPool, isOutage } from './agent-pool.ts';
import type { Purse } from './purse.ts';
import { type TurnSetting, takeTurn } from './turn.ts';
import { sitOut, waitForBranch } from './waits.ts';

export interface WorkSetting extends TurnSetting {
  pool: AgentPool;
  purse: Purse;
  /** Puts proposed criteria to the person. Throws a refusal where they do not agree. */
  confirm(proposal: Proposal): Promise<void>;
  onWait(message: string | undefined): void;
}

const MOST_PROPOSALS = 2;

/** One turn and its verdict. Returns whether the agent could be reached. */
async function runCycle(setting: WorkSetting, briefing: Briefing): Promise<boolean> {
  const { loop, worker, signal, pool, purse, mark } = setting;
  const agent = pool.current();
  const calledAt = Date.now();
  const { turn, failure, leftJobs } = await takeTurn(
    setting,
    agent,
    briefing,
    purse.lend(loop.ledger.read(), worker.id),
  );
  const outage = failure && isOutage(failure) ? pool.noteOutage(agent, failure, calledAt) : undefined;
  if (!outage) pool.noteAnswer(agent);
  // Recorded ahead of the queue, in which other workers would open cycles that meet the same outage.
  else if (outage.type !== 'hopeless') loop.ledger.append(outage);
  await waitForBranch(loop, worker, signal);
  const finished = await finishCycle(loop, worker, briefing.cycle.cycle, turn);
  purse.takeBack(worker.id);
  if (leftJobs && finished && finished.verdict.outcome !== 'waiting') await endProcessTree({ mark });
  if (outage?.type === 'hopeless') throw new InfraError(outage.message);
  return !outage;
}

/** One worker's cycles, until the loop says stop. Undefined where the signal ended them. */
export async function work(setting: WorkSetting): Promise<Stop | undefined> {
  const { loop, worker, signal } = setting;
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
    } else if ((await runCycle(setting, next)) && next.cycle.purpose === 'propose') proposals++;
  }
  return undefined;
}
