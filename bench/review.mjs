import { appendFileSync, cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { inScratch, makeRepo, median } from './support.mjs';

const CYCLES = 3000;
const ROUNDS = 3;

/** A loop that has finished one card, with that card, its commit and its cycle repeated. */
function longLoop(dir) {
  const repo = makeRepo(dir);
  const git = (args, input) => repo.time('git', args, [0], input).stdout.trim();
  repo.scaffold('--dod', 'false');
  repo.cli(['board', 'create', 'Write part 1', '--status', 'todo', '--verify', 'test -f part-1']);
  repo.cli(['run', '--agent-cmd', 'echo 1 > part-1', '--max-cycles', '1'], [4]);
  const first = git(['rev-parse', 'goal-loop/x']);
  const numbers = Array.from({ length: CYCLES - 1 }, (_, index) => index + 2);
  const data = (text) => `data ${text.length}\n${text}\n`;
  const commits = numbers.map((n) => {
    const message = `Write part ${n}\n\nGoal-Loop-Project: x\nGoal-Loop-Cycle: ${n}\nGoal-Loop-Card: ${n}\n`;
    const head = `commit refs/heads/goal-loop/x\ncommitter Bench <bench@example.com> now\n${data(message)}`;
    return `${head}${n === 2 ? `from ${first}\n` : ''}M 644 inline parts/${n % 50}/${n}\n${data(`part ${n}\n`)}`;
  });
  git(['fast-import', '--quiet', '--date-format=now'], commits.join(''));
  const ids = git(['rev-list', '--reverse', `${first}..goal-loop/x`]).split('\n');
  const anchor = join(dir, '.goal-loop/x');
  const entries = readFileSync(join(anchor, 'ledger.jsonl'), 'utf8')
    .match(/^.*"(cycle|card)":1\b.*\n/gm)
    .join('');
  const [file] = readdirSync(join(anchor, 'board/tasks'));
  const card = readFileSync(join(anchor, 'board/tasks', file), 'utf8');
  for (const n of numbers) {
    const renumbered = (text) =>
      text.replace(/(?<="cycle":|"card":|"cards":\[|^id: |part[ -])1\b/gm, n).replaceAll(first, ids[n - 2]);
    appendFileSync(join(anchor, 'ledger.jsonl'), renumbered(entries));
    writeFileSync(join(anchor, 'board/tasks', `${n}-part.md`), renumbered(card));
  }
  // A write brings the store's copy and its cache up to date, as a real run would have.
  repo.cli(['revise']);
  return repo;
}

export default function review() {
  return inScratch((dir) => {
    const repo = longLoop(join(dir, 'loop'));
    const stored = ['.goal-loop', '.git/goal-loop'];
    for (const path of stored) cpSync(join(repo.dir, path), join(dir, 'saved', path), { recursive: true });
    const samples = { floor: [], review: [], report: [], 'review approve --all': [] };
    for (let round = 0; round < ROUNDS; round++) {
      samples.floor.push(repo.cli(['status']).ms + repo.time('git', ['log', '--numstat', 'goal-loop/x']).ms);
      for (const command of Object.keys(samples).slice(1)) {
        const { ms, stdout } = repo.cli(command.split(' '));
        if (!stdout.includes(`${CYCLES}`))
          throw new Error(`${command} did not see every card: ${stdout.slice(0, 300)}`);
        samples[command].push(ms);
      }
      for (const path of stored) cpSync(join(dir, 'saved', path), join(repo.dir, path), { recursive: true });
    }
    const { floor, ...commands } = samples;
    return Object.entries(commands).map(([command, times]) => ({
      what: `\`${command}\` with 3,000 cycles and cards, against \`status\` and \`git log\``,
      ...{ measured: median(times), floor: median(floor), unit: 'ms', target: 2 },
    }));
  });
}
