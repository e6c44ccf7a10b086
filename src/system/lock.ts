import { lstatSync, lutimesSync, mkdirSync, readlinkSync, symlinkSync, unlinkSync } from 'node:fs';
import { dirname } from 'node:path';
import { sleep } from './duration.ts';
import { errorCode, InfraError } from './errors.ts';
import { ifPresent } from './files.ts';
import { isAlive, pidNamespace, thisProcess } from './process-id.ts';

/*
 * A lock is a symbolic link whose text names its owner: making one either succeeds whole or fails. A dead owner's
 * link is removed under a second lock, so that two processes that both find it dead cannot remove each other's.
 */

const SHORT_WAIT_MS = 60_000;
/** An owner in another sandbox cannot be looked up, so it counts as dead once its link has gone untouched this long. */
const UNSEEN_OWNER_MS = 15_000;

let namespace: string | undefined;

const ownerOf = (path: string): string | undefined => ifPresent(() => readlinkSync(path));
const unlock = (path: string): void => ifPresent(() => unlinkSync(path));

function isAbandoned(path: string): boolean {
  const [pid, start = '', ownersNamespace] = ownerOf(path)?.split('_') ?? [];
  if (pid === undefined) return false;
  namespace ??= pidNamespace();
  if (ownersNamespace === namespace) return !isAlive({ pid: Number(pid), start });
  return Date.now() - (ifPresent(() => lstatSync(path).mtimeMs) ?? Date.now()) > UNSEEN_OWNER_MS;
}

export function isLocked(path: string): boolean {
  return ownerOf(path) !== undefined && !isAbandoned(path);
}

function tryLock(path: string): boolean {
  namespace ??= pidNamespace();
  const { pid, start } = thisProcess();
  try {
    symlinkSync(`${pid}_${start}_${namespace}`, path);
    return true;
  } catch (error) {
    if (errorCode(error) === 'ENOENT') mkdirSync(dirname(path), { recursive: true });
    else if (errorCode(error) !== 'EEXIST') throw error;
    else if (!isAbandoned(path) || !tryLock(`${path}.clearing`)) return false;
    else {
      // The owner is read twice: one that let go and then exited is dead too, and the link is by now another's.
      const owner = ownerOf(path);
      if (isAbandoned(path) && ownerOf(path) === owner) unlock(path);
      unlock(`${path}.clearing`);
    }
    return tryLock(path);
  }
}

const held = new Set<string>();

/** A short lock around synchronous work. It may be taken again from inside that work. */
export function withLock<T>(path: string, work: () => T): T {
  if (held.has(path)) return work();
  const deadline = Date.now() + SHORT_WAIT_MS;
  while (!tryLock(path)) {
    if (Date.now() > deadline) {
      const pid = ownerOf(path)?.split('_')[0];
      throw new InfraError(`Process ${pid} has held the lock ${path} for a minute. Resume or end it, then try again.`);
    }
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2 + Math.random() * 8);
  }
  held.add(path);
  try {
    return work();
  } finally {
    held.delete(path);
    unlock(path);
  }
}

const queues = new Map<string, Promise<unknown>>();

/** A lock for work that takes long. Callers in this process are served in order; it cannot be taken twice. */
export function withLongLock<T>(path: string, work: () => Promise<T>): Promise<T> {
  const turn = (queues.get(path) ?? Promise.resolve()).then(async () => {
    while (!tryLock(path)) await sleep(25);
    const touch = (): void => ifPresent(() => lutimesSync(path, new Date(), new Date()));
    const heartbeat = setInterval(touch, UNSEEN_OWNER_MS / 5);
    try {
      return await work();
    } finally {
      clearInterval(heartbeat);
      unlock(path);
    }
  });
  queues.set(
    path,
    turn.catch(() => {}),
  );
  return turn;
}
