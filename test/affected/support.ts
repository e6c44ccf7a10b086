import { makeLoop } from '../support/loop.ts';

/** Modules m1 to mN, each with a test that passes while it gives 1 and notes that it ran. The first `red` give 0. */
export function modules(count, red = 0) {
  const files = { 'package.json': '{}' };
  for (let n = 1; n <= count; n++) {
    files[`src/m${n}.js`] = `module.exports = ${Number(n > red)};\n`;
    files[`test/m${n}.test.js`] = `require('fs').appendFileSync(process.env.RAN, '${n} ');
require('node:test')('m${n} gives one', () => require('assert').equal(require('../src/m${n}.js'), 1));\n`;
  }
  return files;
}

export const sets = (n, value) => `echo 'module.exports = ${value};' > src/m${n}.js`;

/** `ran()` gives the test files that ran, with a bar for each turn of the agent. */
export async function selecting(files, { dod = ['node --test'], settings = 'affected: true', cards = [] } = {}) {
  const loop = await makeLoop(files, ['--tests', 'node --test', ...dod.flatMap((command) => ['--dod', command])]);
  loop.env.RAN = `${loop.outside}/ran`;
  loop.write({
    '.goal-loop/x/LOOP.md': loop
      .read('.goal-loop/x/LOOP.md')
      .replace(/^tests: .*/m, `tests: {run: node --test, ${settings}}`),
  });
  for (const title of cards) await loop.cli('board', 'create', title, '--status', 'todo');
  const ran = () =>
    loop
      .read('../ran')
      .split('|')
      .map((part) => part.trim().split(' ').sort().join(''));
  return { ...loop, ran, run: (script, ...flags) => loop.run(`printf '|' >> $RAN\n${script}`, ...flags) };
}
