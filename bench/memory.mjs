import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { BIN, inScratch, makeRepo } from './support.mjs';

export const LIMIT_MB = 200;
/** Ten times the work may take this much more memory. */
const FLAT = 1.2;
const LOG_LIMIT_MB = 3;

/** The runner's own peak, as the kernel counts it, without its children. */
export function peakMb(dir, agent, cycles, prepare = 'true', flags = []) {
  const repo = makeRepo(dir);
  repo.time('sh', ['-c', prepare]);
  repo.scaffold('--dod', 'test -f done', '--agent-cmd', agent);
  const [probe, result] = [`${dir}.cjs`, `${dir}.peak`];
  writeFileSync(
    probe,
    `process.on('exit', () => require('fs').writeFileSync(${JSON.stringify(result)}, String(process.resourceUsage().maxRSS)));`,
  );
  repo.time(process.execPath, ['--require', probe, BIN, 'run', '--max-cycles', `${cycles}`, ...flags], [0, 4]);
  return Number(readFileSync(result, 'utf8')) / 1024;
}

export default function memory() {
  return inScratch((dir) => {
    const step = 'echo "$GOAL_LOOP_CYCLE" > work.txt';
    const flood = (megabytes) => `${step}; head -c ${megabytes}000000 /dev/zero | tr '\\0' x`;
    const [short, long] = [100, 1000].map((cycles) => peakMb(join(dir, `cycles-${cycles}`), step, cycles));
    const [some, much] = [60, 600].map((megabytes) => peakMb(join(dir, `flood-${megabytes}`), flood(megabytes), 1));
    const sourceFiles = `for n in $(seq 100); do seq 14000 | sed "s/.*/export const value_\${n}_& = $GOAL_LOOP_CYCLE&;/" > m$n.js; done`;
    const largeDiff = peakMb(join(dir, 'large-diff'), sourceFiles, 2);
    const rows = [
      { what: 'Peak memory over two diffs of 50 MB, against 200 MB', measured: largeDiff, floor: LIMIT_MB, target: 1 },
      { what: 'Peak memory over 1,000 cycles, against 200 MB', measured: long, floor: LIMIT_MB, target: 1 },
      { what: 'The same, against 100 cycles', measured: long, floor: short, target: FLAT },
      { what: 'Peak memory under 600 MB of agent output, against 200 MB', measured: much, floor: LIMIT_MB, target: 1 },
      { what: 'The same, against 60 MB of output', measured: much, floor: some, target: FLAT },
    ].map((row) => ({ ...row, unit: 'MB' }));
    const logs = join(dir, 'flood-600/.goal-loop/x/logs');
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
