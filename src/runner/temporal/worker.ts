import { hostname } from 'node:os';
import { InfraError, messageOf, Refusal } from '../../system/errors.ts';
import { packagePath } from '../../system/installation.ts';
import { runProcess } from '../../system/process.ts';
import { maskSecrets } from '../../system/secrets.ts';
import { clip, count, oneLine } from '../../system/text.ts';
import { keepAlive, LOOK_EVERY_MS } from './heartbeat.ts';
import { PROTOCOL, type Receipt, type Ticket, taskQueue } from './jobs.ts';
import { connect, connectionSettings, loadSdk } from './sdk.ts';
import { inSlot, workersHome } from './slot.ts';
import { doJob } from './work.ts';

export interface WorkerSettings {
  temporal: string;
  slots: number;
  /** This machine's address for the exchange, where it is not the runner's. */
  exchange?: string | undefined;
}

async function work(ticket: Ticket, { exchange }: WorkerSettings, say: (words: string) => void): Promise<Receipt> {
  const { ApplicationFailure, Context } = await import('@temporalio/activity');
  const context = Context.current();
  let action = 'getting the files';
  const done = new AbortController();
  void keepAlive(context, () => action, done.signal);
  const onAction = (words: string): void => {
    action = oneLine(maskSecrets(words));
  };
  try {
    if (ticket.protocol !== PROTOCOL)
      throw new Refusal("This goal-loop is not the runner's version. Install the same on both.");
    const own = { ...ticket, exchange: exchange ?? ticket.exchange };
    const receipt = await inSlot(own, (slot) =>
      doJob(slot, own, { signal: context.cancellationSignal, onAction, say }),
    );
    // Only the runner's own stop makes half a turn an answer. After any other, the job goes to another worker.
    if (context.cancellationSignal.aborted && !context.cancellationDetails?.cancelRequested)
      throw new Error('It was stopped, or given up on.');
    return receipt;
  } catch (error) {
    const message = maskSecrets(`On ${hostname()}: ${messageOf(error)}`);
    say(message);
    throw ApplicationFailure.create({ message, nonRetryable: error instanceof Refusal });
  } finally {
    done.abort();
  }
}

async function bundleWorkflow(): Promise<string> {
  const program = packagePath('dist', 'chunks', 'bundle-workflow.js');
  const { exitCode, stdout, stderr } = await runProcess(process.execPath, [program]);
  if (exitCode === 0) return stdout;
  throw new InfraError(`Temporal's SDK cannot bundle the workflow. Install it again.\n${clip(stderr.trim(), 1500)}`);
}

/** Takes jobs until the process is told to end. */
export async function runWorker(settings: WorkerSettings, say: (words: string) => void): Promise<void> {
  const { temporal, slots } = settings;
  const { DefaultLogger, NativeConnection, Runtime, Worker } = await loadSdk(() => import('@temporalio/worker'));
  await (await connect(temporal)).connection.close();
  Runtime.install({
    logger: new DefaultLogger('ERROR'),
    telemetryOptions: { logging: { filter: { core: 'ERROR', other: 'ERROR' }, forward: {} } },
  });
  const { connectionOptions, namespace } = await connectionSettings(temporal);
  const connection = await NativeConnection.connect(connectionOptions);
  const worker = await Worker.create({
    ...{ connection, namespace, taskQueue: taskQueue() },
    workflowBundle: { code: await bundleWorkflow() },
    activities: { work: (ticket: Ticket) => work(ticket, settings, say) },
    maxConcurrentActivityTaskExecutions: slots,
    // The SDK would hold back the heartbeat that asks about a stop.
    maxHeartbeatThrottleInterval: LOOK_EVERY_MS,
    // With a cache, a workflow's next task would first wait for the worker that had it, dead or not.
    maxCachedWorkflows: 0,
  });
  say(
    `Taking jobs from the task queue ${taskQueue()} at ${temporal}, with ${count(slots, 'slot')} in ${workersHome()}.`,
  );
  say('Whoever can submit to that queue can run commands here, as you.');
  await worker.run().finally(() => connection.close());
}
