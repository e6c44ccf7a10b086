import { rmSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { Timings } from '../../checks/progress.ts';
import type { CheckPlace } from '../../checks/run-checks.ts';
import { THIS_MACHINE } from '../../loop/executor.ts';
import { readIfPresent, writeAtomic } from '../../system/files.ts';
import { endProcessTree, MARKS, newMark } from '../../system/process-tree.ts';
import { Checker } from '../../workspace/copy/checker.ts';
import type { ProjectCopy } from '../../workspace/copy/project-copy.ts';
import { RegistryOutage } from '../../workspace/packages/failures.ts';
import type { Sandbox } from '../../workspace/sandbox/rules.ts';
import { Exchange, wrap } from './job-commits.ts';
import { type Answer, type Job, PLACES, type Receipt, type Task, type Ticket, withPaths } from './jobs.ts';
import type { Slot } from './slot.ts';

export interface Attempt {
  signal: AbortSignal;
  onAction(words: string): void;
  /** For the worker's own terminal. */
  say(words: string): void;
}

/** The agent and the checks have no use for the worker's way in to Temporal. */
function withoutTemporal(): NodeJS.ProcessEnv {
  return Object.fromEntries(
    Object.keys(process.env).flatMap((name) => (name.startsWith('TEMPORAL_') ? [[name, undefined]] : [])),
  );
}

type JobCommit = Awaited<ReturnType<Slot['receive']>>;

interface Scene {
  slot: Slot;
  copy: ProjectCopy;
  jobCommit: JobCommit;
  place: CheckPlace & { signal: AbortSignal };
}

async function runChecks(
  { request, slowness, renewal }: Task & { kind: 'checks' },
  { slot, copy, jobCommit, place }: Scene,
): Promise<Pick<Answer, 'runs'>> {
  const checker = new Checker(copy, { ...place, slowness });
  if (renewal && slot.isNewRenewal(renewal)) await checker.renew();
  const version = { commit: jobCommit.parent, tree: jobCommit.tree, added: request.version?.added };
  return { runs: await checker.check({ ...request, version }) };
}

async function runTurn(
  task: Task & { kind: 'turn' },
  { slot, copy, jobCommit, place }: Scene,
  anchor: string,
): Promise<Pick<Answer, 'turn'>> {
  const { root, signal, sandbox, onCheck } = place;
  const { preparation, services } = task;
  await slot.layOut(copy, jobCommit, preparation, {
    ...place,
    cwd: join(root, preparation.dir),
    timeoutMs: preparation.timeoutMs,
  });
  const logFile = join(anchor, 'turn.log');
  rmSync(anchor, { recursive: true, force: true });
  for (const [name, text] of Object.entries(task.files)) writeAtomic(join(anchor, name), text);
  const env = { ...place.env, ...copy.variables(place.env) };
  const request = { ...task.request, env, signal, logFile, sandbox: sandbox?.(), onAction: onCheck };
  const result = await THIS_MACHINE.runAgent(task.agent, { root, services }, request);
  return { turn: { result, log: readIfPresent(logFile) ?? '' } };
}

/** Temporal would try five times within seconds, and end the run. The runner waits such a fault out. */
function asOutage(error: unknown): Pick<Answer, 'outage'> {
  if (error instanceof RegistryOutage) return { outage: `On ${hostname()}: ${error.message}` };
  throw error;
}

/** Does one job in a slot. Its files go to the exchange however it ends, under a ref of this attempt's own. */
export async function doJob(slot: Slot, ticket: Ticket, { signal, onAction, say }: Attempt): Promise<Receipt> {
  const left = await slot.recover();
  if (left) say(`A job was cut short here. Its files are saved at ${left}, in ${slot.clone}.`);
  const jobCommit = await slot.receive(ticket, signal);
  const {
    task: { kind },
    name,
  } = JSON.parse(jobCommit.message) as Job;
  const copy = slot.copyFor(kind, name);
  const [root, anchor] = [copy.root, join(slot.folder, 'anchor')];
  const job: Job = JSON.parse(
    withPaths(jobCommit.message, [
      [PLACES.root, root],
      [PLACES.anchor, anchor],
    ]),
  );
  const [mark, blocked] = [newMark(), [] as string[]];
  const sandbox: Sandbox | undefined = job.sandbox && {
    root,
    guarded: [anchor, slot.clone],
    opened: [job.sandbox],
    onBlocked: (message) => blocked.push(message),
  };
  const env = { ...job.env, ...withoutTemporal(), [MARKS]: [process.env[MARKS], mark].filter(Boolean).join(':') };
  const place = { root, env, signal, sandbox: () => sandbox, onCheck: onAction, timings: new Timings(slot.clone) };
  await slot.begin(mark);
  const { GOAL_LOOP_PROJECT: project, GOAL_LOOP_CYCLE: cycle, GOAL_LOOP_CARD: card } = job.env;
  if (job.task.kind === 'turn')
    say(`${project}: ${cycle === '0' ? 'a review' : `cycle ${cycle}${card ? `, card ${card}` : ''}`}`);
  const [{ task }, scene] = [job, { slot, copy, jobCommit, place }];
  const done: Partial<Answer> = await (task.kind === 'checks' ? runChecks(task, scene) : runTurn(task, scene, anchor))
    .catch(asOutage)
    .finally(() => endProcessTree({ mark }));
  const answer: Answer = { ...done, blocked, treeBefore: jobCommit.tree };
  const message = withPaths(JSON.stringify(answer), [
    [root, PLACES.root],
    [anchor, PLACES.anchor],
  ]);
  const receipt = {
    ref: ticket.ref.replace(/job$/, mark),
    commit: await (done.turn
      ? slot.wrapFiles(root, jobCommit.parent, message)
      : wrap(slot.clone, jobCommit.tree, jobCommit.parent, message)),
  };
  await new Exchange(slot.clone, ticket.exchange).push([[receipt.ref, receipt.commit]]);
  slot.release();
  return receipt;
}
