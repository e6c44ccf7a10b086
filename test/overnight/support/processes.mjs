import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';

/** The live processes that descend from one test: only they have its scratch folder as their HOME. */
function processesAtHome(home) {
  if (!existsSync('/proc/self/environ')) {
    const rows = execFileSync('ps', ['-axEww', '-o', 'pid=,command='], { encoding: 'utf8', maxBuffer: 1 << 28 });
    return rows.split('\n').flatMap((row) => (`${row} `.includes(` HOME=${home} `) ? Number.parseInt(row, 10) : []));
  }
  return readdirSync('/proc')
    .map(Number)
    .filter((pid) => {
      try {
        return pid && readFileSync(`/proc/${pid}/environ`, 'utf8').split('\0').includes(`HOME=${home}`);
      } catch {
        return false;
      }
    });
}

export function kill(pid) {
  try {
    process.kill(pid, 'SIGKILL');
  } catch {
    // It has ended by itself.
  }
}

/** What a power cut does to the processes of one test. */
export function killAllAtHome(home) {
  for (let pids = processesAtHome(home); pids.length > 0; pids = processesAtHome(home)) pids.forEach(kill);
}

/** Git's launcher ends a moment after the process that it served. */
export async function processesLeft(home) {
  for (let tries = 0; tries < 100 && processesAtHome(home).length > 0; tries++)
    await new Promise((done) => setTimeout(done, 20));
  return processesAtHome(home);
}
