import { rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Loop } from '../loop/loop.ts';
import { inStore } from '../state/store.ts';
import { startDetached } from '../system/detached.ts';
import { sleep } from '../system/duration.ts';
import { asInfraError, InfraError, Refusal } from '../system/errors.ts';
import { listIfPresent, readCache, readIfPresent, writeAtomic } from '../system/files.ts';
import { withLock } from '../system/lock.ts';
import { isAlive, type ProcessId } from '../system/process-id.ts';
import { endProcessTree, markAllChildren, newMark } from '../system/process-tree.ts';
import type { ChatRequest } from './advance.ts';
import { advance } from './advance.ts';
import type { ChatReply } from './reply.ts';

/*
 * A chat's shell or hook may time out and kill its command while the checks run. So the work is done by a detached
 * process, and the command only waits for it. Until its answer has been handed over, every later call joins it.
 */

interface Job {
  id: string;
  request: ChatRequest;
  process: ProcessId;
}

type Answer = ({ reply: ChatReply } | { refusal: string } | { infra: string }) & {
  /** Where the loop stood. An answer that nobody fetched is void once the loop has moved on. */
  position: string;
};

const folderOf = (loop: Loop): string => inStore(loop.store, 'chat');
const jobFile = (loop: Loop): string => join(folderOf(loop), 'job.json');
const answerFile = (loop: Loop, id: string): string => join(folderOf(loop), `answer-${id}.json`);
const logFile = (loop: Loop): string => join(folderOf(loop), 'job.log');
const locked = <T>(loop: Loop, work: () => T): T => withLock(inStore(loop.store, 'chatLock'), work);

function positionOf(loop: Loop): string {
  const { lastCycle, run, ended, paused, wait } = loop.ledger.read();
  return JSON.stringify([lastCycle, run?.startedAt, ended?.at, paused === 'chat' ? undefined : paused, wait?.until]);
}

function launch(loop: Loop, request: ChatRequest): Job {
  for (const name of listIfPresent(folderOf(loop))) rmSync(join(folderOf(loop), name), { force: true });
  const id = newMark();
  const started = startDetached(['next', '--anchor-dir', loop.anchor, '--job', id], {
    cwd: loop.root,
    logFile: logFile(loop),
  });
  const job = { id, request, process: started };
  writeAtomic(jobFile(loop), JSON.stringify(job), 0o600);
  return job;
}

/** The job whose answer has not been handed over yet. */
export function unfinishedJob(loop: Loop): Job | undefined {
  const job = readCache<Job>(jobFile(loop));
  const answer = job && readCache<Answer>(answerFile(loop, job.id));
  if (answer) return 'reply' in answer && answer.position === positionOf(loop) ? job : undefined;
  const open =
    job?.request.finish &&
    loop.ledger.read().run?.driver.kind === 'chat' &&
    loop.ledger.read().lastCycle <= job.request.finish.cycle + 1;
  return job && (open || isAlive(job.process)) ? job : undefined;
}

/** Joins the unfinished job, or else starts one with the request that `prepare` gives. */
export async function throughJob(loop: Loop, prepare: () => ChatRequest, signal?: AbortSignal): Promise<ChatReply> {
  const parent = process.ppid;
  let job = locked(loop, () => unfinishedJob(loop) ?? launch(loop, prepare()));
  for (let relaunched = false; ; await sleep(15)) {
    signal?.throwIfAborted();
    const alive = isAlive(job.process);
    const answer = readCache<Answer>(answerFile(loop, job.id));
    if (answer) {
      // A caller whose shell has gone has nobody to hand the answer to.
      if (process.ppid === parent)
        locked(loop, () => readCache<Job>(jobFile(loop))?.id === job.id && rmSync(jobFile(loop)));
      if ('reply' in answer) return answer.reply;
      throw 'refusal' in answer ? new Refusal(answer.refusal) : new InfraError(answer.infra);
    }
    if (alive) continue;
    if (relaunched) throw new Error(`The process that judges the step ended early.\n${readIfPresent(logFile(loop))}`);
    relaunched = true;
    const { id, request } = job;
    await endProcessTree({ mark: id });
    job = locked(loop, () => {
      const current = readCache<Job>(jobFile(loop));
      return current && current.id !== id ? current : launch(loop, request);
    });
  }
}

/** The detached side. */
export async function serveJob(loop: Loop, id: string): Promise<void> {
  const job = locked(loop, () => readCache<Job>(jobFile(loop)));
  if (job?.id !== id) return;
  markAllChildren(id);
  const answer = (result: object): void =>
    writeAtomic(answerFile(loop, id), JSON.stringify({ ...result, position: positionOf(loop) }), 0o600);
  try {
    answer({ reply: await advance(loop, job.request) });
  } catch (error) {
    const infra = asInfraError(error);
    if (!infra && !(error instanceof Refusal)) throw error;
    answer(infra ? { infra: infra.message } : { refusal: (error as Refusal).message });
  }
}
