import { rmSync } from 'node:fs';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { nightLoop, waitsAt } from '../overnight/support/night.ts';
import { BROKEN_SUM, FIX_SUM, steps } from '../support/loop.ts';
import { until, writeFiles } from '../support/repo.ts';

const HEAD = "import assert from 'node:assert';\nimport fs from 'node:fs';\nimport test from 'node:test';\n";
const suite = (files, settings = '') => nightLoop({ dod: 'node --test', files: { ...BROKEN_SUM, ...files }, settings });

describe('a database that goes down', () => {
  async function withDatabase() {
    const loop = await suite({
      'db.test.js': `${HEAD}test('queries', () => { fs.readFileSync(process.env.OUT + '/db'); });\n`,
    });
    writeFiles(loop.outside, { db: '' });
    return loop;
  }

  test('is waited for, and the step then lands with no attempt spent and no card made', async () => {
    const loop = await withDatabase();
    const running = loop.run(`rm "$OUT/db"; ${FIX_SUM}`);
    await loop.recorded('waiting');
    expect((await loop.status()).message).toMatch(/"queries" in db.test.js \(.*ENOENT.*outside the code has changed/);
    writeFiles(loop.outside, { db: '' });
    expect([(await running).code, await loop.outcomes(), (await loop.cards()).length]).toEqual([0, ['kept'], 1]);
  });

  test('ends the run after 30 minutes, with the step saved and its migration named', async () => {
    const loop = await withDatabase();
    const running = loop.run(`rm "$OUT/db"; mkdir migrations; touch migrations/002.sql; ${FIX_SUM}`);
    await loop.recorded('waiting');
    const now = Date.now;
    const clock = vi.spyOn(Date, 'now').mockImplementation(() => now() + 31 * 60_000);
    onTestFinished(() => clock.mockRestore());
    const { code, output } = await running;
    expect([code, output]).toEqual([5, expect.stringMatching(/may be the cause.*migrations\/002\.sql/)]);
    expect(loop.git('show', 'refs/goal-loop/x/1:sum.js')).toContain('a + b');
    expect(await loop.cards()).toMatchObject([{ status: 'todo' }]);
  });

  test('while the loop is paused makes no card either', async () => {
    const loop = await withDatabase();
    const running = loop.run(steps(`${waitsAt('turn')}; echo Adds. > README.md`, FIX_SUM));
    await loop.reached('turn');
    await loop.cli('pause');
    loop.release('turn');
    await until(() => loop.status().then(({ state, working }) => state === 'paused' && working.length === 0));
    rmSync(`${loop.outside}/db`);
    await loop.cli('continue');
    await loop.recorded('waiting');
    writeFiles(loop.outside, { db: '' });
    expect([(await running).code, (await loop.cards()).length]).toEqual([0, 1]);
  });
});

test.each([
  ['a database', 'test.db'],
  ['any other ignored file', 'applied'],
])("what an undone step's checks left in %s does not fail the next step", async (_kind, state) => {
  const migrate = `touch ${state}; for m in $(cat ${state}); do test -f "$m" || exit 1; done; ls *.sql > ${state}`;
  const loop = await suite(
    { '001.sql': '', 'migrate.sh': migrate, '.gitignore': `${state}\n` },
    'verify: sh migrate.sh',
  );
  const { code, output } = await loop.run(
    steps('touch 002.sql; rm sum.test.js; echo > b.test.js', FIX_SUM),
    '--max-cycles',
    '2',
  );
  expect([code, await loop.outcomes()], output).toEqual([0, ['rejected', 'kept']]);
});

describe('a suite that', () => {
  const PASSING = `${HEAD}import { sum } from './sum.js';\ntest('keeps', () => assert.equal(sum(1, 0), 1));\n`;

  test('runs in the checkout is refused before any turn, and works with --no-worktree', async () => {
    const files = { ...BROKEN_SUM, 'keeps.test.js': PASSING, 'test.sh': 'cd "$OUT/repo" && node --test\n' };
    const loop = await nightLoop({ dod: 'sh test.sh', flags: ['--tests', 'sh test.sh'], files });
    const { code, stderr } = await loop.run(FIX_SUM, '--max-cycles', '1');
    expect([code, stderr, loop.calls()]).toEqual([2, expect.stringMatching(/does not look.*--no-worktree/), 0]);
    expect((await loop.run(FIX_SUM, '--no-worktree', '--max-cycles', '1')).code).toBe(0);
  });

  test('passes only tests that load no source is not refused', async () => {
    const files = { 'sum.js': 'export const sum = 0;\n', 'sum.test.js': `${HEAD}test('is true', () => {});\n` };
    const loop = await nightLoop({ flags: ['--tests', 'node --test'], files: { ...BROKEN_SUM, ...files } });
    expect((await loop.run('touch done')).code).toBe(0);
  });

  test('mostly does not load makes one card', async () => {
    const broken = (name) => [`${name}.test.js`, `import './${name}.local.js';\n`];
    const loop = await suite(Object.fromEntries(['a', 'b', 'c'].map(broken)));
    const { stdout } = await loop.run('true', '--max-cycles', '1');
    expect([stdout, (await loop.cards()).length]).toEqual([
      expect.stringContaining('Most of the suite does not load'),
      2,
    ]);
  });
});
