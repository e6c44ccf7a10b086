import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { inScratch, makeRepo, median } from './support.mjs';

const AGENT = 'echo "$$ $GOAL_LOOP_CYCLE" > work.txt';
const CHECK = 'test -f done';
export const ROUNDS = 7;
/** Each sample is this many cycles around cycle 10 of a run. */
const CYCLES = 20;

export function loopIn(dir, ...flags) {
  const repo = makeRepo(dir);
  repo.scaffold('--dod', CHECK, '--agent-cmd', AGENT, ...flags);
  return repo;
}

/** The mean time from one cycle's start to the next one's. */
export function cycleTime(repo, cycles = CYCLES + 1) {
  const events = repo
    .cli(['run', '--json', '--max-cycles', `${cycles}`], [4])
    .stdout.trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  const commits = events.filter(({ type, commit }) => type === 'cycle' && commit);
  if (commits.length !== cycles) throw new Error(`${commits.length} of ${cycles} cycles made a commit.`);
  const starts = events.filter(({ type }) => type === 'open').map(({ at }) => Date.parse(at));
  return (starts.at(-1) - starts[0]) / (cycles - 1);
}

function shellCycleTime(repo) {
  const cycle = `GOAL_LOOP_CYCLE=$n sh -c '${AGENT}' </dev/null; sh -c '${CHECK}'; git add -A; git commit -qm "Step $n"`;
  return repo.time('sh', ['-c', `for n in $(seq ${CYCLES}); do ${cycle}; done`]).ms / CYCLES;
}

export default function cycles() {
  return inScratch((dir) => {
    const seeds = join(dir, 'cards.txt');
    writeFileSync(seeds, Array.from({ length: 1000 }, (_, n) => `Card number ${n}\n`).join(''));
    const large = loopIn(join(dir, 'large'), '--seed-backlog', seeds);
    const samples = { shell: [], young: [], large: [] };
    for (let round = 0; round < ROUNDS; round++) {
      samples.shell.push(shellCycleTime(makeRepo(join(dir, `shell-${round}`))));
      samples.young.push(cycleTime(loopIn(join(dir, `young-${round}`))));
      samples.large.push(cycleTime(large));
    }
    const young = { floor: median(samples.young), unit: 'ms', target: 1.5 };
    return [
      {
        what: 'A cycle with a commit, against a shell loop',
        measured: young.floor,
        floor: median(samples.shell),
        unit: 'ms',
        target: 25,
      },
      {
        what: 'A cycle with 1,000 cards, against cycle 10 on a small board',
        measured: median(samples.large),
        ...young,
      },
    ];
  });
}
