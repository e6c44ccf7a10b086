import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { BIN, inScratch, makeRepo } from './support.mjs';

const LIMIT_MB = 120;
const LOG_LIMIT_MB = 3;

/** The runner's own peak, as the kernel counts it, without its children. */
function peakMb(dir, agent, cycles) {
  const repo = makeRepo(dir);
  repo.scaffold('--dod', 'test -f done', '--agent-cmd', agent);
  const [probe, result] = [`${dir}.cjs`, `${dir}.peak`];
  writeFileSync(
    probe,
    `process.on('exit', () => require('fs').writeFileSync(${JSON.stringify(result)}, String(process.resourceUsage().maxRSS)));`,
  );
  repo.time(process.execPath, ['--require', probe, BIN, 'run', '--max-cycles', `${cycles}`], [4]);
  return Number(readFileSync(result, 'utf8')) / 1024;
}

export default function memory() {
  return inScratch((dir) => {
    const step = 'echo "$GOAL_LOOP_CYCLE" > work.txt';
    const flood = (megabytes) => `${step}; head -c ${megabytes}000000 /dev/zero | tr '\\0' x`;
    const limit = { floor: LIMIT_MB, unit: 'MB', target: 1 };
    const rows = [
      { what: 'Peak memory over 20 cycles, against 120 MB', measured: peakMb(join(dir, 'short'), step, 20), ...limit },
      { what: 'Peak memory over 1,000 cycles', measured: peakMb(join(dir, 'long'), step, 1000), ...limit },
      {
        what: 'Peak memory under 60 MB of agent output with no newline',
        measured: peakMb(join(dir, 'some'), flood(60), 1),
        ...limit,
      },
      { what: 'Peak memory under 600 MB of it', measured: peakMb(join(dir, 'flood'), flood(600), 1), ...limit },
    ];
    const logs = join(dir, 'flood/.goal-loop/x/logs');
    const bytes = readdirSync(logs).reduce((sum, name) => sum + statSync(join(logs, name)).size, 0);
    return [
      ...rows,
      {
        what: 'Logs on disk after those 600 MB, against 3 MB',
        measured: bytes / 2 ** 20,
        floor: LOG_LIMIT_MB,
        unit: 'MB',
        target: 1,
      },
    ];
  });
}
