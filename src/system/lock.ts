import { closeSync, mkdirSync, openSync, realpathSync, unlinkSync, utimesSync, writeSync } from 'node:fs';
import { dirname } from 'node:path';
import pLimit, { type LimitFunction } from 'p-limit';
import { sleep } from './duration.ts';
import { errorCode, InfraError } from './errors.ts';
import { ifPresent, readIfPresent, statIfPresent } from './files.ts';
import { shortHash } from './hash.ts';
import { isAlive, PROCESS_PLACE, thisProcess } from './process-id.ts';

/*
 * A lock is a file that names its owner. A dead owner's file is removed under a second lock, so that two processes
 * that both find it dead cannot remove each other's. A symbolic link would be made whole in one call, but tools that
 * walk the project, `node --test` among them, fail on one that leads nowhere.
 */

const SHORT_WAIT_MS = 60_000;
/** An owner in another sandbox or on another host cannot be looked up, so it counts as dead once its file has gone untouched this long. */
const UNSEEN_OWNER_MS = 15_000;
/** A file that stays empty this long belongs to a process that died before it could write its name. */
const NAMELESS_MS = 5000;

const ownerOf = readIfPresent;
const unlock = (path: string): void => ifPresent(() => unlinkSync(path));

/** A lock names its folder too. One that was copied along with that has an owner who will never remove it. */
const folderOf = (path: string): string => shortHash(ifPresent(() => realpathSync.native(dirname(path))) ?? '');

function isAbandoned(path: string): boolean {
  const [pid, start = '', place, folder] = ownerOf(path)?.split('_') ?? [];
  if (pid === undefined) return false;
  const isCopied = folder !== undefined && folder !== folderOf(path);
  if (place === PROCESS_PLACE) return isCopied || !isAlive({ pid: Number(pid), start });
  return Date.now() - (statIfPresent(path)?.mtimeMs ?? Date.now()) > (pid ? UNSEEN_OWNER_MS : NAMELESS_MS);
}

export function isLocked(path: string): boolean {
  return ownerOf(path) !== undefined && !isAbandoned(path);
}

function create(path: string): void {
  const { pid, start } = thisProcess();
  const fd = openSync(path, 'wx');
  try {
    writeSync(fd, `${pid}_${start}_${PROCESS_PLACE}_${folderOf(path)}`);
  } catch (error) {
    unlock(path);
    throw error;
  } finally {
    closeSync(fd);
  }
}

function tryLock(path: string): boolean {
  try {
    create(path);
    return true;
  } catch (error) {
    if (errorCode(error) === 'ENOENT') mkdirSync(dirname(path), { recursive: true });
    else if (errorCode(error) !== 'EEXIST') throw error;
    else if (!isAbandoned(path) || !tryLock(`${path}.clearing`)) return false;
    else {
      // The owner is read twice: one that let go and then exited is dead too, and the file is by now another's.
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

const queues = new Map<string, LimitFunction>();

/** Waits for the lock, after this process's earlier callers, and returns the way to give it back. */
function acquire(path: string): Promise<() => void> {
  const queue = queues.get(path) ?? pLimit(1);
  queues.set(path, queue);
  return new Promise((granted, failed) => {
    queue(async () => {
      while (!tryLock(path)) await sleep(25);
      const touch = (): void => ifPresent(() => utimesSync(path, new Date(), new Date()));
      const heartbeat = setInterval(touch, UNSEEN_OWNER_MS / 5);
      await new Promise<void>((next) =>
        granted(() => {
          next();
          clearInterval(heartbeat);
          unlock(path);
        }),
      );
    }).catch(failed);
  });
}

/** One caller's use of a lock for work that takes long. It cannot be taken twice. */
export class LongLock {
  private release: (() => void) | undefined;

  constructor(private readonly path: string) {}

  async hold<T>(work: () => Promise<T>): Promise<T> {
    this.release = await acquire(this.path);
    try {
      return await work();
    } finally {
      this.letGo();
    }
  }

  /** Inside `hold`, lets others have the lock while this work runs. */
  async without<T>(work: () => Promise<T>): Promise<T> {
    if (!this.release) return work();
    this.letGo();
    try {
      return await work();
    } finally {
      this.release = await acquire(this.path);
    }
  }

  private letGo(): void {
    const { release } = this;
    this.release = undefined;
    release?.();
  }
}

export function withLongLock<T>(path: string, work: () => Promise<T>): Promise<T> {
  return new LongLock(path).hold(work);
}
