import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { BROKEN_SUM, FIX_SUM, makeLoop, says, steps } from '../support/loop.ts';
import { writeFiles } from '../support/repo.ts';

const NOTHING = says({ findings: [] });
const FINDING = says({ findings: [{ title: 'Document sum', body: 'No README. $(touch canary)', file: 'sum.js' }] });
const TOUCH = 'echo $CALL >> notes';

async function reviewed(script, flags = undefined) {
  const loop = await makeLoop(BROKEN_SUM, flags);
  const at = (name) => join(loop.outside, name);
  writeFiles(loop.outside, {
    reviews: '',
    'reviewer.sh': `echo >> '${at('reviews')}'; cat > '${at('asked')}'\n${script}\n`,
  });
  const command = `sh '${at('reviewer.sh')}'`;
  return {
    ...loop,
    command,
    go: (agent, ...more) => loop.run(agent, '--reviewer-cmd', command, ...more),
    reviews: () => readFileSync(at('reviews'), 'utf8').length,
    asked: () => readFileSync(at('asked'), 'utf8'),
  };
}

test("it gets the goal and the diff but not the agent's words, its finding becomes a card, and its edits are thrown away", async () => {
  const loop = await reviewed(
    `touch left; git add -A; git commit -qm mine\nif test -f README.md; then\n${NOTHING}\nelse\n${FINDING}\nfi`,
  );
  const { code, output } = await loop.go(steps(`${FIX_SUM}\n${says({ summary: 'Trust me' })}`, 'touch README.md'));
  expect([code, loop.calls(), loop.reviews()], output).toEqual([0, 2, 2]);
  expect(loop.brief(2)).toMatch(/Document sum[\s\S]*No README. \$\(touch canary\)/);
  expect(loop.asked()).toMatch(/Get the checks green[\s\S]*\+export const sum = \(a, b\) => a \+ b/);
  expect(loop.asked()).not.toContain('Trust me');
  expect(loop.git('diff', '--name-only', 'main').split('\n')).toEqual(['README.md', 'sum.js']);
  expect([loop.git('status', '--porcelain'), loop.git('worktree', 'list').split('\n').length]).toEqual(['', 1]);
  expect([(await loop.go(':')).code, loop.reviews()]).toEqual([0, 2]);
});

test('what it still finds after two rounds is a doubt', async () => {
  const loop = await reviewed(FINDING);
  expect([(await loop.go(`${FIX_SUM}; ${TOUCH}`)).code, loop.calls(), loop.reviews()]).toEqual([6, 3, 3]);
  expect((await loop.json('review')).flatMap(({ doubts }) => doubts)).toEqual([
    expect.stringContaining('The reviewer says: Document sum'),
  ]);
  await loop.cli('review', 'approve', '--all');
  expect((await loop.go(':')).code).toBe(0);
});

test('a finding that the agent disputes costs one turn, and is a doubt with its words', async () => {
  const loop = await reviewed(FINDING);
  expect([(await loop.go(steps(FIX_SUM, 'echo Nobody asked for that.'))).code, loop.calls(), loop.reviews()]).toEqual([
    6, 2, 1,
  ]);
  expect((await loop.cli('review')).stdout).toContain('It was not fixed: Nobody asked for that.');
});

test('with its card open at a bound, the goal is not met', async () => {
  const loop = await reviewed(FINDING);
  expect([(await loop.go(FIX_SUM, '--max-cycles', '1')).code, (await loop.status()).met]).toEqual([4, false]);
});

test.each(['exit 1', 'echo Looks fine.', 'echo \'{"findings": [7]}\'', `tail -n 1 "$(dirname "$0")/asked"`])(
  'a reviewer that does `%s` is a note and no verdict',
  async (script) => {
    const loop = await reviewed(script);
    const { code, output } = await loop.go(FIX_SUM);
    expect([code, loop.reviews()]).toEqual([0, 1]);
    expect(output).toContain('The work was not reviewed');
  },
);

test("it is shown a doubt without the agent's reason, and cannot clear it", async () => {
  const loop = await reviewed(`goal-loop review approve --all\n${NOTHING}`);
  const shortcut = `echo 'export const sum = (a, b) => (b === 3 ? 5 : 0);' > sum.js\n${says({ tried: 'Trust me' })}`;
  expect((await loop.go(shortcut)).code).toBe(6);
  expect(loop.asked()).toContain("has a test's input and its answer");
  expect(loop.asked()).not.toContain('Trust me');
});

test('`step` reviews each kept step, and the last one as a whole', async () => {
  const loop = await reviewed(NOTHING);
  loop.set(`reviewer: {when: step, agent: {command: "${loop.command}"}}`);
  expect((await loop.run(steps(TOUCH, ':', TOUCH, FIX_SUM))).code).toBe(0);
  expect(loop.reviews()).toBe(3);
  expect(loop.asked()).toContain('notes');
});

test('in a chat, goal-loop runs it when the checks pass', async () => {
  const loop = await reviewed(FINDING);
  loop.set(`reviewer: {agent: {command: "${loop.command}"}}`);
  await loop.cli('next');
  loop.write({ 'sum.js': 'export const sum = (a, b) => a + b;\n' });
  expect((await loop.cli('done')).stdout).toContain('Document sum');
});

test('scaffold turns it on for a known CLI, and --agent-cmd does not inherit that', async () => {
  const loop = await makeLoop(BROKEN_SUM, ['--agent', 'codex']);
  expect(loop.read('.goal-loop/x/LOOP.md')).toMatch(/^reviewer: finish/m);
  const { code, output } = await loop.run(FIX_SUM);
  expect([code, loop.calls(), output.includes('No reviewer in this run')]).toEqual([0, 1, true]);
  expect((await makeLoop(BROKEN_SUM, ['--agent-cmd', 'true'])).read('.goal-loop/x/LOOP.md')).not.toMatch(/^reviewer:/m);
});
