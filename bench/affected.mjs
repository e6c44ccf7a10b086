import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { inScratch, makeRepo } from './support.mjs';

const [FILES, FIXES] = [200, 30];
const FIX_ONE = "sed -i 's/= 0/= 1/' $(grep -l '= 0' src/* | head -n 1)";

/** The test command notes its own time and how many files it ran, wherever it runs. */
function runLoop(affected) {
  return inScratch((dir) => {
    const root = join(dir, 'repo');
    for (const folder of ['src', 'test']) mkdirSync(join(root, folder), { recursive: true });
    for (let n = 1; n <= FILES; n++) {
      writeFileSync(join(root, `src/m${n}.js`), `module.exports = ${Number(n > FIXES)};\n`);
      const check = `require('node:test')('m${n}', () => require('assert').ok(require('../src/m${n}.js')));`;
      writeFileSync(join(root, `test/m${n}.test.js`), `require('fs').appendFileSync('${dir}/ran', 'x');\n${check}\n`);
    }
    const note = `echo $(($(date +%s%3N) - start)) $(wc -c < ${dir}/ran) >> ${dir}/times`;
    writeFileSync(
      join(root, 'suite.sh'),
      `: > ${dir}/ran; start=$(date +%s%3N); node --test; code=$?; ${note}; exit $code\n`,
    );
    const repo = makeRepo(root);
    repo.scaffold('--tests', 'sh suite.sh');
    const file = join(root, '.goal-loop/x/LOOP.md');
    writeFileSync(
      file,
      readFileSync(file, 'utf8').replace(/^tests: .*/m, `tests: {run: sh suite.sh, affected: ${affected}}`),
    );
    repo.cli(['run', '--agent-cmd', `cp ${dir}/times ${dir}/before-$GOAL_LOOP_CYCLE; ${FIX_ONE}`]);
    const runsIn = (name) =>
      readFileSync(join(dir, name), 'utf8')
        .trim()
        .split('\n')
        .map((line) => line.split(' ').map(Number));
    const runs = runsIn('times');
    return {
      seconds: runs.reduce((sum, [ms]) => sum + ms, 0) / 1000,
      mostFiles: Math.max(...runs.map(([, files]) => (files < FILES ? files : 0))),
      before: runsIn('before-1').length,
    };
  });
}

export default async function affected() {
  const [on, off] = [await runLoop(true), await runLoop(false)];
  return [
    {
      what: `${FILES} test files, ${FIXES} one-file fixes: test time`,
      measured: on.seconds,
      floor: off.seconds,
      unit: 's',
      target: 0.2,
    },
    { what: 'Test files run for a one-file step', measured: on.mostFiles, floor: 1, unit: 'files', target: 1 },
    { what: 'Suite runs before the first coding brief', measured: on.before, floor: 1, unit: 'runs', target: 1 },
  ];
}
