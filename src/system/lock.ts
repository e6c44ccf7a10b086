import { mkdirSync, renameSync, rmSync, unlinkSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { sleep } from './duration.ts';
import { errorCode, InfraError } from './errors.ts';
import { ifPresent, listIfPresent, statIfPresent } from './files.ts';
import { isAlive, pidNamespace, thisProcess } from './process-id.ts';

/*
 * A lock is a folder that holds one file, named after its owner. Renaming a folder succeeds only onto an empty or
 * missing one, which takes the lock; deleting the owner's file releases it. A dead owner's name is unique, so two
 * processes that both clear it cannot clear each other's.
 */

const SHORT_WAIT_MS = 60_000;
/** An owner in another sandbox cannot be looked up, so it counts as dead once its file has gone untouched this long. */
const UNSEEN_OWNER_MS = 15_000;

let namespace: string | undefined;
let taken = 0;

function isOwnerAlive(path: string, owner: string): boolean {
  const [pid, start = '', ownersNamespace] = owner.split('_');
  namespace ??= pidNamespace();
  if (ownersNamespace === namespace) return isAlive({ pid: Number(pid), start });
  return Date.now() - (statIfPresent(join(path, owner))?.mtimeMs ?? 0) < UNSEEN_OWNER_MS;
}

export function isLocked(path: string): boolean {
  return listIfPresent(path).some((owner) => isOwnerAlive(path, owner));
}

/** Returns the owner's file, or undefined while someone else has the lock. */
function tryLock(path: string): string | undefined {
  namespace ??= pidNamespace();
  const { pid, start } = thisProcess();
  const owner = `${pid}_${start}_${namespace}_${taken++}`;
  const draft = `${path}.${owner}`;
  mkdirSync(draft, { recursive: true });
  try {
    writeFileSync(join(draft, owner), '');
    renameSync(draft, path);
    return join(path, owner);
  } catch (error) {
    rmSync(draft, { recursive: true, force: true });
    if (errorCode(error) !== 'ENOTEMPTY' && errorCode(error) !== 'EEXIST') throw error;
  }
  for (const other of listIfPresent(path)) if (!isOwnerAlive(path, other)) rmSync(join(path, other), { force: true });
  return undefined;
}

const held = new Set<string>();

/** A short lock around synchronous work. It may be taken again from inside that work. */
export function withLock<T>(path: string, work: () => T): T {
  if (held.has(path)) return work();
  const deadline = Date.now() + SHORT_WAIT_MS;
  let owner = tryLock(path);
  while (!owner) {
    if (Date.now() > deadline) {
      const pid = listIfPresent(path)[0]?.split('_')[0];
      throw new InfraError(`Process ${pid} has held the lock ${path} for a minute. Resume or end it, then try again.`);
    }
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2 + Math.random() * 8);
    owner = tryLock(path);
  }
  held.add(path);
  try {
    return work();
  } finally {
    held.delete(path);
    ifPresent(() => unlinkSync(owner));
  }
}

const queues = new Map<string, Promise<unknown>>();

/** A lock for work that takes long. Callers in this process are served in order; it cannot be taken twice. */
export function withLongLock<T>(path: string, work: () => Promise<T>): Promise<T> {
  const turn = (queues.get(path) ?? Promise.resolve()).then(async () => {
    let owner = tryLock(path);
    for (; !owner; owner = tryLock(path)) await sleep(25);
    const file = owner;
    const heartbeat = setInterval(() => ifPresent(() => utimesSync(file, new Date(), new Date())), UNSEEN_OWNER_MS / 5);
    try {
      return await work();
    } finally {
      clearInterval(heartbeat);
      ifPresent(() => unlinkSync(file));
    }
  });
  queues.set(
    path,
    turn.catch(() => {}),
  );
  return turn;
}
