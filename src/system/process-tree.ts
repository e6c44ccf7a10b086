import { readdirSync, readFileSync } from 'node:fs';
import { sleep } from './duration.ts';
import { HAS_PROC, isAlive, listWithPs, type ProcessId, type ProcessStat, statProcess } from './process-id.ts';

/**
 * Agents start their tools in new sessions, and orphans lose their parent. What they all keep is their
 * environment, so each process that goal-loop starts gets a random mark there and passes it on.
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
  /** For a tree so young that pids cannot have come full circle: no older process needs a look. */
  firstPid?: number | undefined;
}

type Candidate = ProcessStat & { marked: boolean };

function hasMark(pid: number, mark: string): boolean {
  try {
    return readFileSync(`/proc/${pid}/environ`).includes(mark);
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

function members(tree: ProcessTree, known: ProcessId[]): ProcessId[] {
  const all = candidates(tree).filter(({ pid }) => pid !== process.pid);
  const isKnown = (row: ProcessId): boolean => known.some(({ pid, start }) => pid === row.pid && start === row.start);
  const found = new Set(all.filter((row) => row.marked || isKnown(row)).map(({ pid }) => pid));
  if (tree.firstPid) found.add(tree.firstPid);
  for (let size = 0; size !== found.size; ) {
    size = found.size;
    for (const row of all) if (found.has(row.parent) || found.has(row.session)) found.add(row.pid);
  }
  return all.filter(({ pid }) => found.has(pid));
}

function signal(targets: ProcessId[], name: NodeJS.Signals): void {
  for (const target of targets) {
    try {
      if (isAlive(target)) process.kill(target.pid, name);
    } catch {
      // It ended by itself meanwhile, or it has become another user's.
    }
  }
}

/** Gemini CLI needs two seconds to end its tools. */
const GRACE_MS = 2500;

/** Asks every process of the tree to end, kills what is left after the grace, and returns how many there were. */
export async function endProcessTree(tree: ProcessTree): Promise<number> {
  const first = members(tree, tree.root ? [tree.root] : []);
  if (first.length === 0) return 0;
  signal(first, 'SIGTERM');
  for (const deadline = Date.now() + GRACE_MS; Date.now() < deadline && first.some(isAlive); ) await sleep(10);
  let left = members(tree, first);
  for (let round = 0; left.length > 0 && round < 100; round++) {
    signal(left, 'SIGKILL');
    await sleep(10);
    left = members(tree, left);
  }
  return first.length;
}
