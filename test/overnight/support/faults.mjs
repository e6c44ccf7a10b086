// Loaded with --import. From the write that holds FAULT_AFTER on, it counts the CLI's writes, and at number FAULT_AT
// the process dies (FAULT=kill) or the disk is full for good (FAULT=full).
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';

const { FAULT, FAULT_AFTER, FAULT_AT } = process.env;
delete process.env.NODE_OPTIONS;
const WRITES = {
  kill: ['appendFileSync', 'renameSync'],
  full: ['appendFileSync', 'writeFileSync', 'copyFileSync'],
};
let count;
let inside = false;

function fail(name, write, [target, data]) {
  if (FAULT === 'kill') process.kill(process.pid, 'SIGKILL');
  // A real disk takes what still fits.
  if (count === Number(FAULT_AT) && name !== 'copyFileSync') write(target, data.slice(0, data.length >> 1));
  throw Object.assign(new Error(`ENOSPC: no space left on device, write '${target}'`), { code: 'ENOSPC' });
}

for (const name of WRITES[FAULT]) {
  const write = fs[name];
  fs[name] = (...args) => {
    if (inside) return write(...args);
    inside = true;
    try {
      if (count !== undefined) count++;
      else if (String(args[1]).includes(FAULT_AFTER)) count = 0;
      return count >= Number(FAULT_AT) ? fail(name, write, args) : write(...args);
    } finally {
      inside = false;
    }
  };
}
syncBuiltinESMExports();
