import { lstatSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import { runProcess } from '../../system/process.ts';

const LSOF_TIMEOUT_MS = 10_000;
const OWNER_WRITES = 0o200;

/** Processes end while they are looked at, and other users' cannot be looked at. */
function orNothing<T>(look: () => T[]): T[] {
  try {
    return look();
  } catch {
    return [];
  }
}

function fromProc(files: Set<string>): string[] {
  const pids = readdirSync('/proc').filter((name) => /^\d+$/.test(name));
  const links = pids.flatMap((pid) =>
    orNothing(() => readdirSync(`/proc/${pid}/fd`).map((fd) => `/proc/${pid}/fd/${fd}`)),
  );
  return links.flatMap((link) =>
    orNothing(() => {
      const file = readlinkSync(link);
      return files.has(file) && lstatSync(link).mode & OWNER_WRITES ? [file] : [];
    }),
  );
}

async function fromLsof(files: Set<string>): Promise<string[]> {
  const { stdout } = await runProcess('lsof', ['-w', '-Fan', '--', ...files], { timeoutMs: LSOF_TIMEOUT_MS });
  return [...stdout.matchAll(/^a[wu]\nn(.*)$/gm)].map(([, file = '']) => file);
}

/** The git commands that hold a lock for as long as an editor or a hook takes. */
const LOCKING =
  /(^|\/)git\0(.*\0)?(commit|merge|rebase|am|pull|cherry-pick|revert|stash|add|checkout|switch|reset|restore|gc)\0/s;

/** Whether a live process may be holding a lock of this working tree's git. Git closes its lock file, so that shows nothing. */
export async function isGitAtWork(root: string): Promise<boolean> {
  if (process.platform !== 'linux') {
    const { stdout } = await runProcess('lsof', ['-w', '-Fn', '-a', '-c', 'git', '-d', 'cwd'], {
      timeoutMs: LSOF_TIMEOUT_MS,
    });
    return stdout.split('\n').includes(`n${root}`);
  }
  const isAtWork = (pid: string): boolean[] => [
    readlinkSync(`/proc/${pid}/cwd`) === root && LOCKING.test(readFileSync(`/proc/${pid}/cmdline`, 'latin1')),
  ];
  return readdirSync('/proc').some((pid) => /^\d+$/.test(pid) && orNothing(() => isAtWork(pid))[0]);
}

/** The paths that a running program has open for writing, as `tee` or a development server has its log. */
export async function beingWritten(root: string, paths: string[]): Promise<string[]> {
  if (paths.length === 0) return [];
  const files = new Set(paths.map((path) => join(root, path)));
  const open = new Set(process.platform === 'linux' ? fromProc(files) : await fromLsof(files));
  return paths.filter((path) => open.has(join(root, path)));
}
