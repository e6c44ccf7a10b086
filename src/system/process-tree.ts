import { readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { sleep } from './duration.ts';
import {
  canSeeProcesses,
  HAS_PROC,
  isSurelyAlive,
  listWithPs,
  type ProcessId,
  type ProcessStat,
  statProcess,
} from './process-id.ts';

/**
 * Agents start their tools in new sessions, and orphans lose their parent. What they all keep is their
 * environment, so each process that goal-loop starts gets a random mark there and passes it on. A process may clear
 * it, and macOS hides a shell's, so one that was seen to descend from a marked process counts as well.
 * Nothing else does: an orphan left running is a lesser harm than a signal to a process of the person's.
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
  /** The process that goal-loop started, as the leader of a new session. */
  root?: ProcessId | undefined;
  /** Others of its processes, as they were seen earlier. */
  seen?: ProcessId[] | undefined;
  /** For a tree so young that pids cannot have come full circle: no older process needs a look. */
  firstPid?: number | undefined;
}

type Candidate = ProcessStat & { marked: boolean };

/** The variable as /proc and `ps` show it. A process that only mentions a mark, such as a search for it, has none. */
const MARKS_SETTING = new RegExp(`(?:^|[\\0 ])${MARKS}=([\\w:]+)`);

function hasMark(environment: string, mark: string): boolean {
  return MARKS_SETTING.exec(environment)?.[1]?.split(':').includes(mark) ?? false;
}

function environmentOf(pid: number): string {
  try {
    // Any other way to read a file in /proc takes 64 KB of buffer, and keeps the garbage collector busy.
    return readFileSync(`/proc/${pid}/environ`, 'utf8');
  } catch {
    return '';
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
  if (!HAS_PROC) return listWithPs(['-axEww']).map((row) => ({ ...row, marked: hasMark(row.command, mark) }));
  return pidsFrom(firstPid).flatMap((pid) => {
    const stat = statProcess(pid);
    return stat ? { ...stat, marked: hasMark(environmentOf(pid), mark) } : [];
  });
}

/** The tree's processes as they are now. Asked often enough, it knows an orphan from when it had a parent. */
export function lookAtTree(tree: ProcessTree): ProcessId[] {
  if (!canSeeProcesses()) return [];
  const { root, seen = [] } = tree;
  const all = candidates(tree).filter(({ pid }) => pid !== process.pid);
  const wasSeen = (row: ProcessId): boolean => seen.some(({ pid, start }) => pid === row.pid && start === row.start);
  // Only the root's descendants can join its group. Once the root has ended, that number may be anybody's.
  const ownGroup = root && isSurelyAlive(root) ? root.pid : undefined;
  const found = new Set(all.filter((row) => row.marked || wasSeen(row) || row.group === ownGroup));
  // The iteration also visits what is added on the way.
  for (const { pid } of found) for (const row of all) if (row.parent === pid) found.add(row);
  return [...found].map(({ pid, start }) => ({ pid, start }));
}

/** The processes that have this file open under this descriptor, as all do that inherit it. Only Linux tells. */
export function processesHolding(file: string, descriptor: number): ProcessId[] {
  const holds = (pid: number): boolean => {
    try {
      return readlinkSync(`/proc/${pid}/fd/${descriptor}`) === file;
    } catch {
      return false;
    }
  };
  return HAS_PROC ? pidsFrom(undefined).flatMap((pid) => (holds(pid) && statProcess(pid)) || []) : [];
}

const LOOK_EVERY_MS = 500;

/** Keeps `tree.seen` up to date until the result is called. */
export function followTree(tree: ProcessTree, onChange?: () => void): () => void {
  const timer = setInterval(() => {
    const earlier = JSON.stringify(tree.seen);
    tree.seen = lookAtTree(tree);
    if (JSON.stringify(tree.seen) !== earlier) onChange?.();
  }, LOOK_EVERY_MS).unref();
  return () => clearInterval(timer);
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

/**
 * For where no process can be seen. A child's pid, and so its group's, is not given out again until its parent has
 * collected its exit, which `isRunning` must tell.
 */
export async function endGroupOfChild(pid: number, isRunning: () => boolean): Promise<void> {
  if (isRunning()) send(-pid, 'SIGTERM');
  for (const deadline = Date.now() + GRACE_MS; Date.now() < deadline && isRunning(); ) await sleep(10);
  if (isRunning()) send(-pid, 'SIGKILL');
}

/** Asks every process of the tree to end, and kills what is left after the grace. */
export async function endProcessTree(tree: ProcessTree): Promise<void> {
  const first = lookAtTree(tree);
  if (first.length === 0) return;
  signal(first, 'SIGTERM');
  for (const deadline = Date.now() + GRACE_MS; Date.now() < deadline && first.some(isSurelyAlive); ) await sleep(10);
  let left = lookAtTree({ ...tree, seen: first });
  for (let round = 0; left.length > 0 && round < 100; round++) {
    signal(left, 'SIGKILL');
    await sleep(10);
    left = lookAtTree({ ...tree, seen: left });
  }
}
