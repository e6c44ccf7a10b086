import type { Client, Connection, WorkflowHandle } from '@temporalio/client';
import type { Loop } from '../../loop/loop.ts';
import { notice } from '../../loop/loop.ts';
import { sleep } from '../../system/duration.ts';
import { InfraError, messageOf } from '../../system/errors.ts';
import { type Receipt, type Ticket, taskQueue } from './jobs.ts';
import { noteStall } from './stall.ts';

const LOOK_EVERY_MS = 1000;
/** No job has been at a worker for this long, while some wait. */
const STALL_MS = 4000;
/** A worker hears of a stop within two seconds, ends its agent, and sends the files back. */
const STOP_GRACE_MS = 8000;

const STARTED = 2;

function deepestCause(error: unknown): unknown {
  return error instanceof Error && error.cause ? deepestCause(error.cause) : error;
}

/** Hands a run's jobs to Temporal, and watches them for the person. */
export class Dispatcher {
  private lastBusy = Date.now();
  private open = 0;
  private stall: string | undefined;

  constructor(
    private readonly loop: Loop,
    private readonly mark: string,
    private readonly address: string,
    private readonly temporal: { client: Client; connection: Connection },
  ) {}

  /** Undefined where the signal stopped the job, and nothing came back in time. `isUrgent` jobs go ahead of others that wait. */
  async run(
    ticket: Ticket,
    isUrgent: boolean,
    signal: AbortSignal | undefined,
    onAction: (words: string) => void,
  ): Promise<Receipt | undefined> {
    const { client, connection } = this.temporal;
    const over = new AbortController();
    const handle = client.workflow.getHandle<(ticket: Ticket) => Promise<Receipt>>(ticket.ref);
    if (this.open++ === 0) this.lastBusy = Date.now();
    const watching = this.watch(handle, signal, over, onAction);
    try {
      return await connection.withAbortSignal(over.signal, async () => {
        const options = {
          workflowId: ticket.ref,
          taskQueue: taskQueue(),
          args: [ticket],
          priority: { priorityKey: isUrgent ? 1 : 3 },
        };
        await client.workflow.start('goalLoopJob', { ...options, workflowIdConflictPolicy: 'USE_EXISTING' });
        return handle.result();
      });
    } catch (error) {
      if (!signal?.aborted) throw new InfraError(`A job failed on the workers. ${messageOf(deepestCause(error))}`);
      await this.briefly(() => handle.terminate('The run was stopped.'));
      return undefined;
    } finally {
      over.abort();
      this.open--;
      await watching;
      this.setStall(undefined);
    }
  }

  /** For a call that nothing depends on. Undefined where it fails. */
  private briefly<T>(call: () => Promise<T>): Promise<T | undefined> {
    return this.temporal.connection.withDeadline(Date.now() + LOOK_EVERY_MS, call).catch(() => undefined);
  }

  private setStall(message: string | undefined): void {
    if (message === this.stall) return;
    this.stall = message;
    noteStall(this.loop, this.mark, message);
    if (message) notice(this.loop, message);
  }

  private async look(handle: WorkflowHandle, onAction: (words: string) => void): Promise<boolean> {
    const description = await this.briefly(() => handle.describe());
    const [activity] = description?.raw.pendingActivities ?? [];
    const isAtWorker = activity?.state === STARTED;
    if (isAtWorker) this.lastBusy = Date.now();
    const [beat] = activity?.heartbeatDetails?.payloads ?? [];
    if (isAtWorker && beat?.data) onAction(`${JSON.parse(Buffer.from(beat.data).toString())}`);
    const stall = description
      ? `No worker is taking jobs from the task queue ${taskQueue()}. Start one: goal-loop worker --temporal ${this.address}`
      : `Temporal at ${this.address} does not answer. The run goes on when it is back.`;
    const isStalled = Date.now() - this.lastBusy > STALL_MS;
    if (!isAtWorker && description) onAction('waiting for a worker');
    this.setStall(isStalled ? stall : undefined);
    return isAtWorker;
  }

  private async watch(
    handle: WorkflowHandle,
    signal: AbortSignal | undefined,
    over: AbortController,
    onAction: (words: string) => void,
  ): Promise<void> {
    const wake = AbortSignal.any([over.signal, ...(signal ? [signal] : [])]);
    try {
      for (await sleep(LOOK_EVERY_MS, wake); !wake.aborted; await sleep(LOOK_EVERY_MS, wake))
        await this.look(handle, onAction);
      if (over.signal.aborted) return;
      await this.briefly(() => handle.cancel());
      const { pendingActivities } = (await this.briefly(() => handle.describe()))?.raw ?? {};
      // A job that no worker has needs no time to end.
      await sleep(pendingActivities?.length ? STOP_GRACE_MS : LOOK_EVERY_MS, over.signal);
      over.abort();
    } catch {
      // The lease is lost or the disk is full, which the runner meets with its next entry.
    }
  }
}
