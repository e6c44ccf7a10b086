import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { makeLoop, steps } from '../support/loop.ts';

const [IN_FILE, IN_ENV] = ['Vb8sQ1mZx4Tn7Kd2Wp', 'Hj3Lr9Yc6Fg0Ae5UoM'];

const filesWith = (folder, text) =>
  readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter(
    (file) => statSync(join(folder, file)).isFile() && readFileSync(join(folder, file), 'utf8').includes(text),
  );

test('a secret reaches no brief, record or commit, and a proof that has it still runs', async () => {
  const check = 'test -f done || { echo "signed with $API_TOKEN"; cat api/.env; exit 1; }';
  const loop = await makeLoop({ '.gitignore': '.env\n', 'check.sh': check }, ['--dod', 'sh check.sh']);
  loop.write({ 'api/.env': `DB=postgres://app:${IN_FILE}@db/app\n` });
  const summary = `${IN_FILE} opens it, and ${'so '.repeat(14)}${IN_ENV}`;
  const report = `echo '${JSON.stringify({ summary, learned: summary })}'`;
  const script = steps(
    `touch done; mkdir test; echo "$API_TOKEN" > test/token.txt; ${report}`,
    `rm -r test; goal-loop board create "Rotate $API_TOKEN" --body "$API_TOKEN" --status backlog; ${report}`,
  );
  const env = { API_TOKEN: IN_ENV };
  const { code, output } = await loop.start(['run', ...loop.agent(script), '--max-cycles', '2'], { env }).result;
  expect(code, output).toBe(0);
  expect(loop.brief(1)).toContain('signed with [masked]');
  expect(loop.brief(2)).toContain('test/token.txt (the value of API_TOKEN) has a secret');
  const shown = [output, loop.brief(1), loop.brief(2), loop.git('log', '-p', '--branches')].join('\n');
  for (const start of [IN_FILE.slice(1, 8), IN_ENV.slice(1, 8)]) {
    expect(shown).not.toContain(start);
    expect([filesWith(loop.anchor, start), filesWith(loop.path('.git/goal-loop/x/anchor'), start)]).toEqual([[], []]);
  }

  const proof = `\`\`\`verify\ntest "$API_TOKEN" = ${IN_ENV}\n\`\`\``;
  await loop.start(['board', 'create', 'Prove it', '--body', `Use ${IN_ENV}\n\n${proof}`], { env }).result;
  const [card] = filesWith(join(loop.anchor, 'board/tasks'), 'Prove it');
  expect(loop.read(`.goal-loop/x/board/tasks/${card}`)).toContain(`Use [masked]\n\n${proof}`);
});

test('--include-dirty commits no secret, and leaves the files and the index as they were', async () => {
  const loop = await makeLoop({ a: '' }, ['--dod', 'test -f done']);
  loop.write({ a: 'mine\n', 'api/.env.staging': `DB=postgres://app:${IN_FILE}@db/app\n` });
  loop.git('add', 'a');
  const state = () => [loop.git('status', '--porcelain', '--branch'), loop.git('for-each-ref')];
  const before = state();
  const refused = await loop.run('touch done', '--include-dirty');
  expect(refused.code).toBe(2);
  expect(refused.stderr).toMatch(/api\/\.env\.staging \(the value of DB\) has a secret\n.*\.gitignore/);
  expect(state()).toEqual(before);

  loop.write({ '.gitignore': '.env.*\n' });
  expect((await loop.run('touch done', '--include-dirty')).code).toBe(0);
  expect(loop.git('log', '-p', '--all')).not.toContain(IN_FILE);
});

test("the results that a chat's next call takes up hold no secret", async () => {
  const failing = "require('node:test')('signs', () => { throw new Error(process.env.API_TOKEN); });";
  const loop = await makeLoop({ 'a.test.cjs': failing }, ['--dod', 'node --test', '--tests', 'node --test']);
  const { stdout } = await loop.start(['next'], { env: { API_TOKEN: IN_ENV } }).result;
  expect(stdout).toContain('[masked]');
  expect(filesWith(loop.path('.'), IN_ENV)).toEqual([]);
});
