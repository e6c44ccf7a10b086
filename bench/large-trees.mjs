import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { LIMIT_MB, peakMb } from './memory.mjs';
import { inScratch } from './support.mjs';

const FILE_MB = 20;
/** The third step meets the goal, so that the confirming run is measured too. */
const STEP = 'echo "$GOAL_LOOP_CYCLE" > work.txt; [ "$GOAL_LOOP_CYCLE" != 3 ] || touch done';
const REWRITE = `head -c ${FILE_MB}000000 /dev/urandom > data.db`;
/** Only there are the person's untracked and ignored files watched and backed up. */
const IN_CHECKOUT = ['--no-worktree'];

const files = (folders) =>
  `for d in $(seq ${folders}); do mkdir -p packages/p$d/src; for f in $(seq 100); do echo $d $f > packages/p$d/src/module-$f.js; done; done`;

function gitMbAfter(dir, cycles, prepare) {
  peakMb(dir, `echo "$GOAL_LOOP_CYCLE" > work.txt; ${REWRITE}`, cycles, `${REWRITE}; ${prepare}`, IN_CHECKOUT);
  return Number.parseInt(execFileSync('du', ['-sk', join(dir, '.git')], { encoding: 'utf8' }), 10) / 1024;
}

export default function largeTrees() {
  return inScratch((dir) => {
    const peaks = {
      '80,000 tracked files': { prepare: `${files(800)}; git add -A; git -c gc.auto=0 commit -qm Many` },
      '10,000 untracked files, with --no-worktree': { prepare: files(100), flags: IN_CHECKOUT },
    };
    const changing = { ignored: 'echo data.db > .git/info/exclude', untracked: 'true' };
    return [
      ...Object.entries(peaks).map(([what, { prepare, flags }], index) => ({
        what: `Peak memory with ${what}, against 200 MB`,
        measured: peakMb(join(dir, `peak-${index}`), STEP, 3, prepare, flags),
        floor: LIMIT_MB,
        target: 1,
      })),
      ...Object.entries(changing).map(([kind, prepare]) => ({
        what: `.git after 20 cycles that each rewrite an ${kind} file of ${FILE_MB} MB, against 4 such cycles`,
        measured: gitMbAfter(join(dir, `${kind}-long`), 20, prepare),
        floor: gitMbAfter(join(dir, `${kind}-short`), 4, prepare),
        target: 1.1,
      })),
    ].map((row) => ({ ...row, unit: 'MB' }));
  });
}
