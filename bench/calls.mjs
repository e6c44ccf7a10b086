import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { inScratch, makeRepo } from './support.mjs';

const range = (length) => Array.from({ length }, (_, index) => index + 1);
const REPORT = `echo "{\\"finished\\": [$(echo $GOAL_LOOP_CARDS | tr ' ' ,)]}"`;
const EACH_CARD = 'mkdir -p made; for n in $GOAL_LOOP_CARDS; do echo ok > made/$n; done';
/** Every tenth task is made wrong the first time. */
const SPOIL =
  'for n in $GOAL_LOOP_CARDS; do case $n in *0) [ -e "$OUT/$n" ] || { touch "$OUT/$n"; echo BAD > made/$n; };; esac; done';

const PHASES = range(8)
  .map(
    (phase) =>
      `## Phase ${phase}\n${range(15)
        .map((task) => `- [ ] Task ${task} of phase ${phase}\n`)
        .join('')}`,
  )
  .join('');
const LARGE = range(10)
  .map((story) => `### US-${story}: Story ${story}\n${'It asks for much. '.repeat(100)}\n`)
  .join('');
const LINT = `! grep -l '^var' src/*.js | sed 's/$/:1:1: warning: use let (no-var)/' | grep .`;

const CASES = [
  {
    what: 'One warning in each of 200 files',
    most: 8,
    files: { 'lint.sh': LINT, ...Object.fromEntries(range(200).map((n) => [`src/f${n}.js`, 'var a;\n'])) },
    flags: ['--dod', 'sh lint.sh', '--verify', 'sh lint.sh'],
    agent: `grep -o 'diagnostics in src/f[0-9]*.js' "$OUT/brief" | cut -d' ' -f3 | xargs sed -i 's/^var/let/'`,
  },
  { what: '120 small tasks in 8 phases', most: 24, files: { 'plan.md': PHASES }, agent: EACH_CARD },
  {
    what: 'The same, with one in ten failing at first',
    most: 50,
    files: { 'plan.md': PHASES },
    agent: `${EACH_CARD}; ${SPOIL}`,
  },
  { what: 'Ten large cards', most: 10, files: { 'plan.md': LARGE }, agent: EACH_CARD },
];

/** The agent does what its brief offers. */
function count({ files, agent, flags = ['--dod', 'goal-loop board drained', '--seed-backlog', 'plan.md'] }, batch) {
  return inScratch((out) => {
    const repo = makeRepo(join(out, 'repo'));
    for (const [path, text] of Object.entries(files)) {
      mkdirSync(dirname(join(repo.dir, path)), { recursive: true });
      writeFileSync(join(repo.dir, path), text);
    }
    repo.time('sh', ['-c', 'git add -A && git commit -qm Files']);
    repo.scaffold('--tests', `echo >> '${out}/suite'; ! grep -rqs BAD made`, ...flags);
    const settings = join(repo.dir, '.goal-loop/x/LOOP.md');
    writeFileSync(settings, readFileSync(settings, 'utf8').replace('---\n', `---\nbatch: ${batch}\n`));
    repo.cli(['run', '--agent-cmd', `OUT='${out}'; cat > "$OUT/brief"; echo >> "$OUT/calls"; ${agent}; ${REPORT}`]);
    const linesOf = (name) => readFileSync(join(out, name), 'utf8').length;
    return { calls: linesOf('calls'), runs: linesOf('suite') };
  });
}

export default async function calls() {
  const rows = [];
  for (const each of CASES) {
    const [grouped, single] = [await count(each, 'auto'), await count(each, 1)];
    const target = each.most / single.calls;
    rows.push({
      what: `${each.what}, against batch: 1`,
      measured: grouped.calls,
      floor: single.calls,
      unit: 'calls',
      target,
    });
    rows.push({ what: 'Its suite runs', measured: grouped.runs, floor: single.runs, unit: 'runs', target });
  }
  return rows;
}
