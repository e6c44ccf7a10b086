import { rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { createAgent } from '../agents/index.ts';
import { Timings } from '../checks/progress.ts';
import { type CheckPlace, checksIn } from '../checks/run-checks.ts';
import type { Sandbox } from '../sandbox/rules.ts';
import { readIfPresent, writeAtomic } from '../system/files.ts';
import { endProcessTree, MARKS, newMark } from '../system/process-tree.ts';
import { type Answer, type Job, PLACES, type Receipt, type Task, type Ticket, withPaths } from './jobs.ts';
import { Exchange, snapshot, wrap } from './parcels.ts';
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

async function runTask(
  task: Task,
  place: CheckPlace & { signal: AbortSignal },
  anchor: string,
): Promise<Pick<Answer, 'turn' | 'runs'>> {
  if (task.kind === 'checks') return { runs: await checksIn({ ...place, slowness: task.slowness })(task.request) };
  const { env, signal, sandbox, onCheck } = place;
  const logFile = join(anchor, 'turn.log');
  rmSync(anchor, { recursive: true, force: true });
  for (const [name, text] of Object.entries(task.files)) writeAtomic(join(anchor, name), text);
  const result = await createAgent(task.agent).run({
    ...task.request,
    env,
    signal,
    logFile,
    sandbox: sandbox?.(),
    onAction: onCheck,
  });
  return { turn: { result, log: readIfPresent(logFile) ?? '' } };
}

/** Does one job in a slot. Its files go to the exchange however it ends, under a ref of this attempt's own. */
export async function doJob(slot: Slot, ticket: Ticket, { signal, onAction, say }: Attempt): Promise<Receipt> {
  const left = await slot.recover();
  if (left) say(`A job was cut short here. Its files are saved at ${left}, in ${slot.clone}.`);
  const parcel = await slot.receive(ticket, signal);
  const [root, anchor] = [
    join(slot.folder, 'tree', basename((JSON.parse(parcel.message) as Job).name)),
    join(slot.folder, 'anchor'),
  ];
  const job: Job = JSON.parse(
    withPaths(parcel.message, [
      [PLACES.root, root],
      [PLACES.anchor, anchor],
    ]),
  );
  const [mark, blocked] = [newMark(), [] as string[]];
  const sandbox: Sandbox | undefined = job.sandbox && {
    root,
    guarded: [anchor],
    opened: [job.sandbox],
    onBlocked: (message) => blocked.push(message),
  };
  const env = { ...job.env, ...withoutTemporal(), [MARKS]: [process.env[MARKS], mark].filter(Boolean).join(':') };
  const place = { root, env, signal, sandbox: () => sandbox, onCheck: onAction, timings: new Timings(slot.clone) };
  await slot.layOut(root, parcel, mark);
  await slot.setUp(job, parcel.tree, place);
  const { GOAL_LOOP_PROJECT: project, GOAL_LOOP_CYCLE: cycle, GOAL_LOOP_CARD: card } = job.env;
  if (job.task.kind === 'turn')
    say(`${project}: ${cycle === '0' ? 'a review' : `cycle ${cycle}${card ? `, card ${card}` : ''}`}`);
  const done = await runTask(job.task, place, anchor).finally(
    () => job.task.kind === 'turn' && endProcessTree({ mark }),
  );
  const answer: Answer = { ...done, blocked, treeBefore: parcel.tree };
  const message = withPaths(JSON.stringify(answer), [
    [root, PLACES.root],
    [anchor, PLACES.anchor],
  ]);
  const receipt = {
    ref: ticket.ref.replace(/job$/, mark),
    commit: await wrap(root, await snapshot(root), parcel.parent, message),
  };
  await new Exchange(slot.clone, ticket.exchange).push([[receipt.ref, receipt.commit]]);
  slot.release();
  return receipt;
}
