import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { answers, hitsLimit, withClaude } from '../overnight/support/fake-claude.ts';
import { nightLoop } from '../overnight/support/night.ts';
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
  expect(loop.git('diff', '--name-only', 'main', 'goal-loop/x').split('\n')).toEqual(['README.md', 'sum.js']);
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

test.each([
  ['exit 1', 4],
  ['echo Looks fine.', 2],
])('a reviewer that does `%s` leaves the goal unmet, until a later run has a review', async (script, asked) => {
  const loop = await reviewed(`if test -f "$(dirname "$0")/mended"; then\n${NOTHING}\nelse ${script}; fi`);
  const { code, output } = await loop.go(FIX_SUM);
  expect([code, loop.reviews()], output).toEqual([6, asked]);
  expect(await loop.status()).toMatchObject({ met: false, unreviewed: expect.any(String) });
  for (const command of ['status', 'report']) expect((await loop.cli(command)).stdout).toContain('was not reviewed');
  writeFiles(loop.outside, { mended: '' });
  expect([(await loop.go(':')).code, await loop.status()]).toMatchObject([0, { met: true, unreviewed: null }]);
});

test('a reply that cannot be read is shown to it again', async () => {
  const loop = await reviewed(
    `if grep -q 'No README' "$(dirname "$0")/asked"; then\n${FINDING}\nelse echo No README; fi`,
  );
  await loop.go(FIX_SUM, '--max-cycles', '1');
  expect([loop.reviews(), (await loop.cards()).at(-1).title]).toEqual([2, 'Document sum']);
});

test.each(['finish', 'step'])('in a chat, an outage of the `%s` reviewer is waited out', async (when) => {
  const loop = await reviewed(`if mkdir "$(dirname "$0")/once"; then echo 529 overloaded >&2; exit 1; fi\n${FINDING}`);
  loop.set(`reviewer: {when: ${when}, agent: {command: "${loop.command}"}}`);
  await loop.cli('next');
  loop.write(when === 'step' ? { notes: '' } : { 'sum.js': 'export const sum = (a, b) => a + b;\n' });
  await loop.cli('done', '--status', 'progress');
  expect([loop.reviews(), (await loop.cards()).at(-1).title]).toEqual([2, 'Document sum']);
});

test.each([
  ['continue', 0],
  ['stop', 3],
])('its usage limit is waited out, also on the last cycle, until `%s`', async (command, code) => {
  const loop = await nightLoop({ settings: 'reviewer: finish' });
  const script = steps(`touch done\n${answers('Done.')}`, hitsLimit(3600), answers('{"findings": []}'));
  const runner = loop.start([...withClaude(loop, script), '--max-cycles', '1']);
  await loop.recorded('waiting');
  expect(await loop.status()).toMatchObject({ state: 'waiting', reason: 'limit', met: false });
  await loop.cli(command);
  expect([(await runner.result).code, (await loop.status()).met]).toEqual([code, code === 0]);
});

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
