import { expect, test } from 'vitest';
import { says, steps } from '../support/loop.ts';
import { writeFiles } from '../support/repo.ts';
import { adds, GREEN, planned } from './support.ts';

const DONE = says({ status: 'done' });
const write = (path, text) => `cat > ${path} <<'FILE'\n${text}\nFILE`;
const CODE = write('b.js', 'exports.twice = (n) => n * 2;\nexports.half = (n) => n / 2;');
const testWith = (body) =>
  write(
    'test/b.test.js',
    `const b = require('../b'), assert = require('assert');\nrequire('node:test')('b works', () => { ${body} });`,
  );
const TWICE = 'assert.equal(b.twice(2), 4);';
const BOTH = `${TWICE} assert.equal(b.half(2), 1);`;

/** The flags for a reviewer that keeps its briefs, and runs this script. */
function reviewer(loop, script) {
  writeFiles(loop.outside, { 'reviewer.sh': `cat >> '${loop.outside}/reviews'\n${script}` });
  return ['--reviewer-cmd', `sh '${loop.outside}/reviewer.sh'`];
}

test('a test that notices none of the code goes back once, and is then no evidence', async () => {
  const loop = await planned('- Add b\n');
  const run = await loop.run(steps(`${CODE}\n${testWith('b.twice(2); assert.ok(b);')}`, DONE));
  expect([run.code, loop.calls()], run.output).toEqual([6, 2]);
  expect(loop.brief(2)).toMatch(/emptied.*exports\.twice/);
  expect(run.stdout.split('\n').slice(-12).join('\n')).toMatch(/Add b.*\s*.*emptied/);
  expect(await loop.status()).toMatchObject({ met: false, unproven: 1, unproven_cards: [{ id: 1 }] });
  await loop.cli('review', 'approve', '1');
  expect((await loop.run('exit 1')).code).toBe(0);
});

test.each([
  ['is mended', testWith(BOTH), null],
  ['is shown if it is left', DONE, expect.stringContaining('exports.half')],
])('a function that the tests miss %s', async (_, second, note) => {
  const loop = await planned('- Add b\n');
  expect((await loop.run(steps(`${CODE}\n${testWith(TWICE)}`, second))).code).toBe(0);
  expect(loop.brief(2)).toContain('exports.half');
  expect(await loop.json('review')).toMatchObject([{ proven: true, tests_note: note }]);
});

test('an assertion that is added to an old test is evidence', async () => {
  const old =
    "const assert = require('assert');\nrequire('node:test')('b works', () => {\n  assert.equal(require('../b').twice(2), 4);\n});\n";
  const loop = await planned('- Add half\n', { 'b.js': 'exports.twice = (n) => n * 2;\n', 'test/b.test.js': old });
  await loop.run(
    `${CODE}\n${write('test/b.test.js', old.replace('});', "  assert.equal(require('../b').half(2), 1);\n});"))}`,
  );
  expect(await loop.json('review')).toMatchObject([{ proven: true, tests: [{ name: 'b works' }] }]);
});

test('a flaky test is no evidence', async () => {
  const loop = await planned('- Add b\n');
  const runs = JSON.stringify(`${loop.outside}/runs`);
  const failsOnce = `const fs = require('fs'); fs.appendFileSync(${runs}, 'x'); assert.notEqual(fs.statSync(${runs}).size % 3, 0);`;
  await loop.run(`${CODE}\n${testWith(`${BOTH} ${failsOnce}`)}`, '--max-cycles', '1');
  expect((await loop.cycles())[0]).toMatchObject({ outcome: 'repair', reason: expect.stringContaining('flaky') });
});

test('evidence lapses when the card that it rested on is reverted', async () => {
  const loop = await planned('- Add b\n- Add c\n');
  expect(
    (await loop.run(steps(adds('b'), `${adds('c')}\necho "module.exports = require('./b') + 0;" > c.js`))).code,
  ).toBe(0);
  await loop.cli('review', 'reject', '1', '--note', 'No b', '--revert');
  await loop.run('', '--max-cycles', '1');
  expect((await loop.json('review')).find(({ id }) => id === 2)).toMatchObject({ proven: false, tests: [] });
});

test("a card's own command runs again at the end, and a later step that broke it reopens the card", async () => {
  const loop = await planned('## Task 1: A\n```verify\ntest -f made\n```\n## Task 2: B\n');
  expect((await loop.run(steps('touch made', `rm made; ${adds('b')}`, 'touch made'))).code).toBe(0);
  expect((await loop.cycles()).map(({ card }) => card)).toEqual([1, 2, 1]);
});

test('nothing is emptied while .env names a database on another host, until the person says that it may be', async () => {
  const loop = await planned('- Add b\n', { '.gitignore': '.env\n' });
  loop.write({ '.env': 'DATABASE_URL=postgres://db.invalid/shop\n' });
  const weak = `${CODE}\n${testWith('assert.ok(b);')}`;
  const run = await loop.run(weak, '--yes');
  expect([loop.calls(), run.output]).toEqual([1, expect.stringContaining('db.invalid')]);

  const agreed = await planned('- Add b\n', { '.gitignore': '.env\n' });
  agreed.write({ '.env': 'DATABASE_URL=postgres://db.invalid/shop\n' });
  agreed.set('disposable_hosts: [db.invalid]');
  expect((await agreed.run(weak)).code).toBe(6);
});

test('the reviewer is the evidence for docs, and a card that it does not confirm becomes work', async () => {
  const loop = await planned('- Write a.md\n- Write b.md\n');
  const answer = `printf '{"cards": [{"id": 1, "met": true, "evidence": "I read a.md"}, {"id": 2, "met": %s, "evidence": "I looked for b.md"}]}' $(test -f b.md && echo true || echo false)`;
  const run = await loop.run(steps('echo A > a.md', 'echo B > other.md', 'echo B > b.md'), ...reviewer(loop, answer));
  expect([run.code, loop.brief(3)], run.output).toEqual([0, expect.stringContaining('Card 2 is not met')]);
  expect(await loop.status()).toMatchObject({ doubts: 0, unproven: 0 });
  expect((await loop.json('review')).find(({ id }) => id === 1).proof).toContain('I read a.md');
});

test('the reviewer is shown every card, in parts', async () => {
  const titles = Array.from({ length: 27 }, (_, index) => `Page number ${index + 1}.`);
  const loop = await planned(titles.map((title) => `- ${title}\n`).join(''), { ...GREEN, 'package.json': '{}' });
  const run = await loop.run('echo $CALL > $CALL.md', ...reviewer(loop, `echo '{"findings": []}'`));
  expect(run.code, run.output).toBe(0);
  const parts = loop.read('../reviews').split('# goal-loop: review of x').slice(1);
  expect(parts.map((part) => part.match(/^### Card \d+/gm).length)).toEqual([25, 2]);
});
