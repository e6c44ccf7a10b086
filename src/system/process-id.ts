import { readFileSync, readlinkSync } from 'node:fs';
import { hostname } from 'node:os';
import { execaSync } from 'execa';
import { errorCode } from './errors.ts';
import { shortHash } from './hash.ts';

/** A pid alone can be reused; with its start time it names one process for good. */
export interface ProcessId {
  pid: number;
  start: string;
}

export interface ProcessStat extends ProcessId {
  parent: number;
  group: number;
}

export const HAS_PROC: boolean = process.platform === 'linux';

let boot: string | undefined;

/** Reads a live process. A zombie counts as gone. */
export function statProcess(pid: number): ProcessStat | undefined {
  try {
    if (!HAS_PROC) return listWithPs(['-p', String(pid)])[0];
    const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
    const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    // A thread has a folder too, though it is not listed; it alone has no exit signal.
    if (fields[0] === 'Z' || fields[0] === 'X' || fields[35] === '-1') return undefined;
    // Start times count from boot, so they repeat after a restart of the machine.
    boot ??= readFileSync('/proc/sys/kernel/random/boot_id', 'latin1').slice(0, 8);
    return { pid, start: `${boot}.${fields[19]}`, parent: Number(fields[1]), group: Number(fields[2]) };
  } catch {
    return undefined;
  }
}

/** Where there is no /proc. `command` holds the environment too when `-E` is among the arguments. */
export function listWithPs(args: string[]): (ProcessStat & { command: string })[] {
  const ps = execaSync('ps', [...args, '-o', 'pid=,ppid=,pgid=,stat=,lstart=,command='], {
    env: { PATH: '/bin:/usr/bin', LC_ALL: 'C', TZ: 'UTC' },
    extendEnv: false,
    maxBuffer: 1 << 28,
  });
  return ps.stdout.split('\n').flatMap((line) => {
    const row = /^\s*(\d+)\s+(\d+)\s+(\d+)\s+([^Z\s]\S*)\s+(\w+ \w+ +\d+ [\d:]+ \d+)\s+(.*)$/.exec(line);
    if (!row) return [];
    const start = String(Date.parse(`${row[5]} UTC`));
    return { pid: Number(row[1]), parent: Number(row[2]), group: Number(row[3]), start, command: row[6] ?? '' };
  });
}

let self: ProcessId | undefined;

export function thisProcess(): ProcessId {
  self ??= { pid: process.pid, start: statProcess(process.pid)?.start ?? '' };
  return self;
}

/** A sandbox that forbids `ps` sees no process, not even its own. */
export const canSeeProcesses = (): boolean => thisProcess().start !== '';

/** Whether some process has that id. */
function isInUse(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return errorCode(error) !== 'ESRCH';
  }
}

/** It is that very process. Only such a one may be sent a signal. */
export function isSurelyAlive({ pid, start }: ProcessId): boolean {
  return pid === process.pid ? start === thisProcess().start : statProcess(pid)?.start === start;
}

/** A process whose start cannot be compared is unknown, and counts as alive for as long as its id is in use. */
export function isAlive(id: ProcessId): boolean {
  return HAS_PROC || (id.start && canSeeProcesses()) ? isSurelyAlive(id) : isInUse(id.pid);
}

function pidNamespace(): string {
  try {
    return readlinkSync('/proc/self/ns/pid');
  } catch {
    return canSeeProcesses() ? '' : `${process.pid}`;
  }
}

/** Stands for this host and its numbering of processes. A pid from another place means nothing here. */
export const PROCESS_PLACE: string = shortHash(hostname(), pidNamespace());
