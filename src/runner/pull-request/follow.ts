import { clockTime } from '../../app/terminal/events.ts';
import { DRAINED, isWork, requiredCards } from '../../cards/kinds.ts';
import { tipOf } from '../../cycle/landing/tip.ts';
import { checkedCommitFile } from '../../loop/checked.ts';
import type { Stop } from '../../loop/limits.ts';
import { boundReached } from '../../loop/limits.ts';
import type { Loop } from '../../loop/loop.ts';
import { checksOf } from '../../state/state.ts';
import { sleep } from '../../system/duration.ts';
import { readIfPresent } from '../../system/files.ts';
import { maskSecrets } from '../../system/secrets.ts';
import { watchForStop } from '../watch-for-stop.ts';
import type { WorkerPool } from '../worker-pool.ts';
import type { Destination } from './destination.ts';
import { ForgeOutage } from './forge.ts';
import type { Round } from './round.ts';
import { graceOf, makeRound } from './round.ts';

const LEDGER_POLL_MS = 100;
/** Rounds come less and less often, up to a fifth of the time that a check may take to appear. */
const FIRST_PAUSE_MS = 250;
const LONGEST_OUTAGE_MS = 30 * 60_000;

function recordWait({ ledger }: Loop, message: string, needsPerson?: boolean): void {
  if (ledger.read().wait?.message !== maskSecrets(message))
    ledger.append({ type: 'waiting', wait: { kind: 'pull_request', message, needsPerson } });
}

/** The person may send a card back, add one, comment, commit or change the checks meanwhile. */
async function hasWorkHere({ loop, tip }: Round, checks: string): Promise<boolean> {
  const state = loop.ledger.read();
  const { frozen } = state;
  const { cards } = loop.board.list();
  const mustDrain = frozen.criteria.some(({ command }) => command === DRAINED);
  const hasCards = requiredCards(cards, state).length > 0 || (mustDrain && cards.some((card) => isWork(card, frozen)));
  return hasCards || checksOf(frozen) !== checks || (await tipOf(loop)) !== tip;
}

/** Any entry in the ledger ends it early, since it may be the person's. */
async function pause({ loop, signal }: Round, ms: number): Promise<void> {
  const [before, until] = [loop.ledger.read(), Date.now() + ms];
  while (!signal.aborted && Date.now() < until && loop.ledger.read() === before) await sleep(LEDGER_POLL_MS, signal);
}

/** Makes rounds until one finds work or the end. Undefined for work, and where the signal ended them. */
async function makeRounds(round: Round): Promise<Stop | undefined> {
  const { loop, signal } = round;
  const checks = checksOf(loop.ledger.read().frozen);
  let outageSince: number | undefined;
  for (let waits = 0; !signal.aborted && !(await hasWorkHere(round, checks)); waits++) {
    if (loop.ledger.read().run?.stop) return boundReached(loop.ledger.read(), Date.now());
    let pauseMs = Math.min(FIRST_PAUSE_MS * 2 ** waits, graceOf(loop) / 5);
    try {
      const next = loop.ledger.read().paused === 'person' ? undefined : await makeRound(round);
      outageSince = undefined;
      if (next && next.kind !== 'wait') return next.kind === 'stop' ? next : undefined;
      if (next) recordWait(loop, next.message, next.needsPerson);
    } catch (error) {
      if (signal.aborted) return undefined;
      if (!(error instanceof ForgeOutage)) throw error;
      outageSince = error.until ?? outageSince ?? Date.now();
      if (Date.now() - outageSince > LONGEST_OUTAGE_MS) throw error;
      pauseMs = Math.max(pauseMs, (error.until ?? 0) - Date.now());
      recordWait(
        loop,
        `${error.message} It is to be tried again${error.until ? ` at ${clockTime(error.until)}` : ''}.`,
      );
    }
    await pause(round, pauseMs);
  }
  return undefined;
}

/**
 * With the goal met here: delivers the branch, and waits for what comes of that. It calls no agent. Returns the end of
 * the run, or undefined where there is work for the workers.
 */
export async function followPullRequest(
  { loop, mark }: WorkerPool,
  destination: Destination,
  outer: AbortSignal,
): Promise<Stop | undefined> {
  const controller = new AbortController();
  const signal = AbortSignal.any([outer, controller.signal]);
  const stopWatching = watchForStop(
    loop,
    (stop) => controller.abort({ stop }),
    (error) => controller.abort({ error }),
    mark,
  );
  const tip = readIfPresent(checkedCommitFile(loop)) ?? (await tipOf(loop));
  const end = await makeRounds({ loop, destination, forge: destination.forge(signal), tip, signal }).finally(
    stopWatching,
  );
  if (end) return end;
  if (outer.aborted) return { kind: 'stop', reason: 'sentinel', message: String(outer.reason) };
  const { stop, error }: { stop?: Stop; error?: unknown } = controller.signal.reason ?? {};
  if (error) throw error;
  if (!stop && loop.ledger.read().wait) loop.ledger.append({ type: 'woke' });
  return stop;
}
