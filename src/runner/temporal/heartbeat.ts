import type { Context } from '@temporalio/activity';
import { sleep } from '../../system/duration.ts';

/** How often a worker asks whether its job is still wanted, and so the shortest time between two heartbeats. */
export const LOOK_EVERY_MS = 1000;
/** A short job needs no heartbeat, and a long one should soon show what it is doing. */
const FIRST_BEAT_MS = 3000;
/** Temporal's numbers for the state of a workflow, and of its activity. */
const RUNNING = 1;
const CANCEL_REQUESTED = 3;

async function isCalledOff({ client, info }: Context): Promise<boolean> {
  const { workflowId = '', runId } = info.workflowExecution ?? {};
  try {
    const { status, raw } = await client.withDeadline(Date.now() + LOOK_EVERY_MS, () =>
      client.workflow.getHandle(workflowId, runId).describe(),
    );
    return status.code !== RUNNING || raw.pendingActivities?.[0]?.state === CANCEL_REQUESTED;
  } catch {
    // The server is slow or away. The next heartbeat that reaches it brings the same news.
    return false;
  }
}

/**
 * Tells Temporal that the job is alive, and what it is doing, until `done`. Temporal Cloud bills each heartbeat, so they
 * are rare. A job learns of a stop only in the answer to one, though. So it looks at its workflow, which is not billed,
 * and sends a heartbeat at once where that has been stopped.
 */
export async function keepAlive(context: Context, action: () => string, done: AbortSignal): Promise<void> {
  const beatEveryMs = (context.info.heartbeatTimeoutMs ?? 0) / 2;
  let dueAt = Date.now() + FIRST_BEAT_MS;
  for (await sleep(LOOK_EVERY_MS, done); !done.aborted; await sleep(LOOK_EVERY_MS, done)) {
    const mustHearOfStop = !context.cancellationSignal.aborted && (await isCalledOff(context));
    if (done.aborted || (!mustHearOfStop && Date.now() < dueAt)) continue;
    context.heartbeat(action());
    dueAt = Date.now() + beatEveryMs;
  }
}
