import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { BIN, makeRepo, PROJECT_ROOT, writeFiles } from '../support/repo.ts';
import { PROJECTS } from './projects.ts';

const read = (page) => readFileSync(join(PROJECT_ROOT, page), 'utf8');
const blocksOf = (text) => [...text.matchAll(/^(`{3,})console\n([\s\S]*?)^\1$/gm)].map(([, , block]) => block).join('');
const recipes = read('docs/recipes.md').split('\n\n## ').slice(1);
const TRANSCRIPTS = [read('docs/tutorial.md').slice(2), ...recipes]
  .map((part) => [part.split('\n')[0], blocksOf(part)])
  .filter(([, block]) => block);

/** Times and commits differ from run to run, and only a check that takes long says how far it is. */
const steady = (text) =>
  text
    .replace(/^ *checking .* \(\d.*\n/gm, '')
    .replace(/\b\d\d:\d\d:\d\d\b/g, 'TIME')
    .replace(/\b[\da-f]{7}\b/g, 'COMMIT')
    .replace(/[ \t]+$/gm, '');

/** `…` on a line of its own stands for any lines, and elsewhere for any text. */
function patternOf(shown) {
  const literal = steady(shown)
    .trimEnd()
    .replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
  return new RegExp(`^${literal.replace(/^ *…(\n|$)/gm, '[^]*').replaceAll('…', '.*')}\\s*$`);
}

function shell(repo, command) {
  return new Promise((done) =>
    execFile('sh', ['-c', `exec 2>&1; ${command}`], { cwd: repo.dir, env: repo.env }, (_, output) => done(output)),
  );
}

test('each transcript has its project', () => {
  expect(TRANSCRIPTS.map(([title]) => title)).toEqual(Object.keys(PROJECTS));
});

test.each(TRANSCRIPTS)('%s prints what the manual shows', async (title, transcript) => {
  const { files, steps } = PROJECTS[title];
  const repo = makeRepo(files, { name: 'shop' });
  writeFiles(repo.outside, {
    'steps.json': JSON.stringify(steps),
    'bin/claude': `#!/bin/sh\nexec node '${import.meta.dirname}/agent.mjs' '${repo.outside}/steps.json'\n`,
    'bin/goal-loop': `#!/bin/sh\nexec node '${BIN}' "$@"\n`,
    'bin/tsc': `#!/bin/sh\nexec node '${PROJECT_ROOT}node_modules/.bin/tsc' "$@"\n`,
  });
  for (const [, command, shown] of transcript.matchAll(/^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)/gm)) {
    const output = await shell(repo, command);
    expect.soft(steady(output), `$ ${command}\n${output}`).toMatch(patternOf(shown));
  }
});

test('the README shows what the demo prints', async () => {
  const shown = blocksOf(read('README.md')).replace(/^\$ .*\n/, '');
  expect(steady((await makeRepo().start(['demo']).result).output)).toMatch(patternOf(shown));
});
