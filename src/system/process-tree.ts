import { readdirSync, readFileSync } from 'node:fs';
import { sleep } from './duration.ts';
import {
  canSeeProcesses,
  HAS_PROC,
  isInUse,
  isSurelyAlive,
  listWithPs,
  type ProcessId,
  type ProcessStat,
  statProcess,
} from './process-id.ts';

/**
 * Agents start their tools in new sessions, and orphans lose their parent. What they all keep is their
 * environment, so each process that goal-loop starts gets a random mark there and passes it on. A process may clear
 * it, and macOS hides a shell's, so parents, sessions and earlier sightings count as well.
 */
export const MARKS = 'GOAL_LOOP_MARKS';

export function newMark(): string {
  return `${process.pid.toString(36)}${Date.now().toString(36)}${Math.random().toString(36).slice(2, 10)}`;
}

let sharedMark: string | undefined;

/**
 * Gives every process started from now on one more mark, by which another process can end them all after a crash.
 * Returns the mark that it replaces.
 */
export function markAllChildren(mark: string | undefined): string | undefined {
  const earlier = sharedMark;
  sharedMark = mark;
  return earlier;
}

export function withMark(env: NodeJS.ProcessEnv, mark: string): NodeJS.ProcessEnv {
  return { ...env, [MARKS]: [env[MARKS], sharedMark, mark].filter(Boolean).join(':') };
}

export interface ProcessTree {
  mark: string;
  /** Finds the tree's first process even if it has cleared its environment. */
  root?: ProcessId | undefined;
  /** Others of its processes, as they were seen earlier. */
  seen?: ProcessId[] | undefined;
  /** The session and group of a root that has only just ended, or is still running. */
  group?: number | undefined;
  /** For a tree so young that pids cannot have come full circle: no older process needs a look. */
  firstPid?: number | undefined;
}

type Candidate = ProcessStat & { marked: boolean };

function hasMark(pid: number, mark: string): boolean {
  try {
    // Any other way to read a file in /proc takes 64 KB of buffer, and keeps the garbage collector busy.
    return readFileSync(`/proc/${pid}/environ`, 'utf8').includes(mark);
  } catch {
    return false;
  }
}

function pidsFrom(firstPid: number | undefined): number[] {
  const lastPid = firstPid ? Number(readFileSync('/proc/loadavg', 'latin1').split(' ')[4]) : 0;
  const from = firstPid && lastPid >= firstPid ? firstPid : 1;
  return readdirSync('/proc')
    .map(Number)
    .filter((pid) => pid >= from);
}

function candidates({ mark, firstPid }: ProcessTree): Candidate[] {
  if (!HAS_PROC) return listWithPs(['-axEww']).map((row) => ({ ...row, marked: row.command.includes(mark) }));
  return pidsFrom(firstPid).flatMap((pid) => {
    const stat = statProcess(pid);
    return stat ? { ...stat, marked: hasMark(pid, mark) } : [];
  });
}

const startTime = ({ start }: ProcessId): number => Number(start.split('.').at(-1));

function members(tree: ProcessTree, known: ProcessId[]): ProcessId[] {
  const all = candidates(tree).filter(({ pid }) => pid !== process.pid);
  const isKnown = (row: ProcessId): boolean => known.some(({ pid, start }) => pid === row.pid && start === row.start);
  const found = new Set(all.filter((row) => row.marked || isKnown(row)).map(({ pid }) => pid));
  for (const leader of [tree.firstPid, tree.group]) if (leader) found.add(leader);
  // While the turn is being followed, a process that has just ended may have left orphans in its session.
  for (const { pid } of tree.group ? known : []) if (!all.some((row) => row.pid === pid)) found.add(pid);
  // A session that has a process older than the tree is somebody else's, such as a daemon that ran a job for it.
  const born = tree.root?.start ? startTime(tree.root) : Number.POSITIVE_INFINITY;
  const older = new Set(all.filter((row) => startTime(row) < born).map(({ session }) => session));
  for (let size = 0; size !== found.size; ) {
    size = found.size;
    for (const { pid, parent, session } of all) {
      if (found.has(parent) || found.has(session)) found.add(pid);
      if (found.has(pid) && !tree.firstPid && !older.has(session)) found.add(session);
    }
  }
  return all.filter(({ pid }) => found.has(pid)).map(({ pid, start }) => ({ pid, start }));
}

/** The tree's processes as they are now. Asked often enough, it knows an orphan from when it had a parent. */
export function lookAtTree(tree: ProcessTree): ProcessId[] {
  return canSeeProcesses() ? members(tree, [...(tree.root ? [tree.root] : []), ...(tree.seen ?? [])]) : [];
}

function send(pid: number, name: NodeJS.Signals): void {
  try {
    process.kill(pid, name);
  } catch {
    // It ended by itself meanwhile, or it has become another user's.
  }
}

function signal(targets: ProcessId[], name: NodeJS.Signals): void {
  for (const target of targets) if (isSurelyAlive(target)) send(target.pid, name);
}

/** Gemini CLI needs two seconds to end its tools. */
const GRACE_MS = 2500;

/** Where no process can be seen, the group that goal-loop has just made is all that it can be sure of. */
async function endGroup(group: number | undefined): Promise<number> {
  if (!group || !isInUse(-group)) return 0;
  send(-group, 'SIGTERM');
  for (const deadline = Date.now() + GRACE_MS; Date.now() < deadline && isInUse(-group); ) await sleep(10);
  send(-group, 'SIGKILL');
  return 1;
}

/** Asks every process of the tree to end, kills what is left after the grace, and returns how many there were. */
export async function endProcessTree(tree: ProcessTree): Promise<number> {
  if (!canSeeProcesses()) return endGroup(tree.group);
  const first = lookAtTree(tree);
  if (first.length === 0) return 0;
  signal(first, 'SIGTERM');
  for (const deadline = Date.now() + GRACE_MS; Date.now() < deadline && first.some(isSurelyAlive); ) await sleep(10);
  let left = members(tree, first);
  for (let round = 0; left.length > 0 && round < 100; round++) {
    signal(left, 'SIGKILL');
    await sleep(10);
    left = members(tree, left);
  }
  return first.length;
}
