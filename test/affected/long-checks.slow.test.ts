import { expect, test } from 'vitest';
import { makeLoop } from '../support/loop.ts';
import { makeRepo, until } from '../support/repo.ts';

const waiting = (count, ms) =>
  `for (let n = 0; n < ${count}; n++) require('node:test')('waits ' + n, () => new Promise((done) => setTimeout(done, ${ms})));`;

test('a suite that is still finishing tests at check_timeout is refused', async () => {
  const loop = await makeLoop({ 'a.test.js': waiting(200, 100) });
  loop.set('check_timeout: 4s');
  expect(await loop.run('')).toMatchObject({ code: 2, stderr: expect.stringContaining('Raise check_timeout') });
  expect([loop.calls(), await loop.cards()]).toEqual([0, []]);
});

test('a test that hangs is a card', async () => {
  const loop = await makeLoop({ 'a.test.js': waiting(1, 1e6) });
  loop.set('check_timeout: 3s');
  await loop.run('', '--max-cycles', '1');
  expect((await loop.cycles())[0].title).toContain('a.test.js');
});

test("a long check shows how far it is in status, in a piped run and in a chat's done", async () => {
  const loop = await makeLoop({ 'a.test.js': waiting(55, 100) }, ['--tests', 'node --test', '--dod', 'test -f done']);
  const run = loop.start(['run', ...loop.agent(''), '--max-cycles', '1']);
  await until(async () => /node --test \(\ds, \d+ tests? done\)/.test((await loop.status()).checking[0]));
  expect((await run.result).stdout).toMatch(/checking node --test \(\ds, \d+ tests done\)/);
  await loop.cli('next');
  loop.write({ done: '' });
  expect((await loop.start(['done']).result).stderr).toMatch(
    /checking node --test \(\ds, last time \d+s, \d+ tests done\)/,
  );
});

test('scaffold says what it cannot read test by test, and which linter it left out', async () => {
  const scaffold = async (scripts) =>
    (await makeRepo({ 'package.json': JSON.stringify({ scripts }) }).json('scaffold', '--goal', 'g')).limits;
  expect(await scaffold({ test: 'uvu', lint: 'eslint --fix .' })).toEqual([
    expect.stringContaining('exit code alone'),
    expect.stringContaining("--verify 'npx eslint .'"),
  ]);
  for (const test of ['nx affected -t test', 'turbo run test --affected', 'jest --changedSince=main'])
    expect(await scaffold({ test })).toEqual([expect.stringContaining('can pass while tests are red')]);
  expect(await scaffold({ test: 'npm run unit', unit: 'jest', lint: 'eslint .' })).toEqual([]);
});
