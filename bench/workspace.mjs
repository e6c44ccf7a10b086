import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { BIN, inScratch, makeRepo, median } from './support.mjs';

const ROUNDS = 3;
/** 41,000 installed files of 400 MB, beside 2,000 of the project's own. */
const LARGE = { sources: 2000, packages: 1000, filesEach: 40 };
const SMALL = { sources: 2, packages: 2, filesEach: 1 };
const STEPS = 5;

function put(file, text, mode) {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, text, { mode });
}

const linesOf = (file) => readFileSync(file, 'utf8').split('\n').filter(Boolean);

/** An npm project with its packages installed, a `.env`, and a test that needs both. */
function makeApplication(root, { sources, packages, filesEach }) {
  const names = Array.from({ length: packages }, (_, n) => `package-${n}`);
  const dependencies = Object.fromEntries(names.map((name) => [name, '1.0.0']));
  const locked = Object.fromEntries(names.map((name) => [`node_modules/${name}`, { version: '1.0.0' }]));
  put(join(root, '.gitignore'), 'node_modules\n.env\n');
  put(join(root, '.env'), 'PORT=3000\n');
  put(join(root, 'package.json'), JSON.stringify({ name: 'app', dependencies }));
  put(
    join(root, 'package-lock.json'),
    JSON.stringify({ lockfileVersion: 3, packages: { '': { dependencies }, ...locked } }),
  );
  put(
    join(root, 'app.test.js'),
    "require('node:test')('starts', () => require('fs').readFileSync('.env') && require('package-0') && require('./src/m0.js'));\n",
  );
  for (let n = 0; n < sources; n++) put(join(root, `src/m${n}.js`), `module.exports = ${n};\n`);
  for (const name of names) {
    const folder = join(root, 'node_modules', name);
    put(join(folder, 'package.json'), JSON.stringify({ name, version: '1.0.0', main: 'lib/0.js' }));
    for (let n = 0; n < filesEach; n++) put(join(folder, `lib/${n}.js`), `// ${name} ${n}\n`.padEnd(10_000));
  }
  return makeRepo(root);
}

/** `setup` is the first command that a workspace runs once it is ready, so here it notes the time. */
function readyTimes(dir) {
  const repo = makeApplication(join(dir, 'large'), LARGE);
  const samples = { copy: [], first: [], turn: [] };
  for (let round = 0; round < ROUNDS; round++) {
    repo.time('sync', []);
    samples.copy.push(repo.time('cp', ['-a', '.', join(dir, `copy-${round}`)]).ms);

    const project = `round-${round}`;
    const [ready, turn] = ['ready', 'turn'].map((name) => join(dir, `${name}-${round}`));
    repo.cli(['scaffold', '--project', project, '--goal', 'Finish', '--dod', 'test -f done', '--tests', 'node --test']);
    const file = join(repo.dir, '.goal-loop', project, 'LOOP.md');
    writeFileSync(file, readFileSync(file, 'utf8').replace('---\n', `---\nsetup: date +%s%3N >> ${ready}\n`));
    repo.time('sync', []);
    const start = Date.now();
    repo.cli(['run', '--project', project, '--agent-cmd', `date +%s%3N >> ${turn}; touch done`]);
    samples.first.push(linesOf(ready)[0] - start);
    samples.turn.push(linesOf(turn)[0] - start);
  }
  const copy = median(samples.copy);
  return [
    {
      what: 'From `run` to a ready workspace, against `cp -a` of the project',
      measured: median(samples.first),
      floor: copy,
    },
    {
      what: "From `run` to the agent's first turn, with two workspaces, against two such copies",
      measured: median(samples.turn),
      floor: 2 * copy,
    },
  ].map((row) => ({ ...row, unit: 'ms', target: 1.5 }));
}

/** Counts over kept steps that change only source. A stand-in for npm notes each call. */
function countsOverSteps(dir, flags) {
  const [installs, suiteRuns, turns] = ['installs', 'suite-runs', 'turns'].map((name) => join(dir, name));
  for (const file of [installs, suiteRuns]) put(file, '');
  put(join(dir, 'bin/npm'), `#!/bin/sh\necho "$@" >> ${installs}\n`, 0o755);
  const repo = makeApplication(join(dir, 'app'), SMALL);
  repo.scaffold('--dod', 'test -f done', '--tests', `echo run >> ${suiteRuns}; node --test`);
  const run = (cycles, agent, more) =>
    repo.time(
      'sh',
      [
        '-c',
        `PATH=${dir}/bin:$PATH exec "$@"`,
        'sh',
        process.execPath,
        BIN,
        'run',
        '--max-cycles',
        `${cycles}`,
        '--agent-cmd',
        agent,
        ...more,
      ],
      [4],
    );
  run(STEPS + 1, `wc -l < ${suiteRuns} >> ${turns}; echo "// $GOAL_LOOP_CYCLE" >> src/m0.js`, flags);
  const kept = Number(repo.time('git', ['rev-list', '--count', 'goal-loop/x']).stdout) - 1;
  if (kept !== STEPS + 1) throw new Error(`${kept} of ${STEPS + 1} steps were kept.`);
  const counts = { installs: linesOf(installs).length, suiteRuns: (linesOf(turns).at(-1) - linesOf(turns)[0]) / STEPS };

  // A count of none means something only if the stand-in does see an install.
  run(1, "sed -i 's/1\\.0\\.0/1.0.1/g' package.json package-lock.json", flags);
  if (flags.length === 0 && linesOf(installs).length === counts.installs)
    throw new Error('A new version of a package caused no install.');
  return counts;
}

export default function workspace() {
  return inScratch((dir) => {
    const inWorkspace = countsOverSteps(join(dir, 'workspace'), []);
    const inCheckout = countsOverSteps(join(dir, 'checkout'), ['--no-worktree']);
    return [
      ...readyTimes(dir),
      {
        what: `Installs over ${STEPS + 1} steps that change no dependency`,
        measured: inWorkspace.installs,
        floor: 1,
        unit: 'installs',
        target: 0,
      },
      {
        what: 'Suite runs for a kept step, against `--no-worktree`',
        measured: inWorkspace.suiteRuns,
        floor: inCheckout.suiteRuns,
        unit: 'runs',
        target: 1,
      },
    ];
  });
}
