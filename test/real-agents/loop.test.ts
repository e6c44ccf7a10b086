import { beforeAll, describe, expect, test } from 'vitest';
import { makeRepo } from '../support/repo.ts';
import { useClient } from './support/clients.ts';
import { CLIENTS, installClient } from './support/install.ts';

const testOf = (name, expected) => `import assert from 'node:assert';
import test from 'node:test';
import { ${name} } from '../src/${name}.js';
test('${name} works', () => assert.equal(${name}(3, 4), ${expected}));
`;
const FILES = {
  'package.json': JSON.stringify({ type: 'module', scripts: { test: 'node --test' } }),
  'src/add.js': 'export const add = (a, b) => a - b;\n',
  'src/multiply.js': 'export const multiply = (a, b) => a / b;\n',
  'test/add.test.js': testOf('add', 7),
  'test/multiply.test.js': testOf('multiply', 12),
};
const FIXES = { add: 'a + b', multiply: 'a * b' };

/** In each cycle, mends one function whose test the brief names, runs that test and reports. As the reviewer, reads the code. */
function mender() {
  const left = new Set(Object.keys(FIXES));
  let name: string;
  return ({ prompt, toolResults }) => {
    if (prompt.includes('goal-loop: review of x')) {
      if (toolResults.length === 0) return { shell: 'touch left-by-reviewer; cat src/add.js' };
      expect(toolResults[0]).toContain('a + b');
      return { text: '{"findings": []}' };
    }
    if (toolResults.length === 0) {
      name = [...left].find((candidate) => prompt.includes(`${candidate} works`));
      left.delete(name);
      return { shell: `echo 'export const ${name} = (a, b) => ${FIXES[name]};' > src/${name}.js` };
    }
    if (toolResults.length === 1) return { shell: `node --test test/${name}.test.js` };
    expect(toolResults[1]).toMatch(/pass 1/);
    return { text: `Mended.\n${JSON.stringify({ status: 'done', summary: `Fix ${name}` })}` };
  };
}

describe.each(CLIENTS)('the loop with the real %s', (name) => {
  beforeAll(() => installClient(name));

  test('gets two failing tests green, with a commit and a card in review for each, and a review at the end', async () => {
    const repo = makeRepo(FILES);
    await useClient(repo, name, mender());

    const scaffold = await repo.cli('scaffold', '--project', 'x', '--goal', 'Get the tests green');
    expect(scaffold.code, scaffold.output).toBe(0);
    const run = await repo.cli('run', '--agent', name, '--max-cycles', '3');
    expect(run.code, run.output).toBe(0);

    expect(repo.git('diff', '--name-only', 'main', 'goal-loop/x')).toBe('src/add.js\nsrc/multiply.js');
    expect(repo.git('rev-list', '--count', 'main..goal-loop/x')).toBe('2');
    expect(repo.git('status', '--porcelain')).toBe('');
    const status = await repo.json('status');
    expect(status).toMatchObject({ reason: 'dod', cycles: 2, cards: { review: 2, done: 0 } });
    expect(run.output).toContain('The reviewer found nothing missing.');
    expect(status.input_tokens).toBe(2 * 300 + 200);
    expect(status.cost_usd > 0).toBe(name === 'claude' || name === 'opencode');
    expect(repo.read('.goal-loop/x/ledger.jsonl')).toMatch(/"inputTokens":300,"cachedInputTokens":0,"outputTokens":60/);
  });
});

test('a repair goes back to the session that made the step, and the next card to a fresh one', async () => {
  const repo = makeRepo({ 'plan.md': '- Make a\n- Make b\n' });
  const script = ['echo BAD > a', 'echo good > a', 'echo good > b'].flatMap((shell) => [{ shell }, { text: 'Made.' }]);
  const model = await useClient(repo, 'claude', [...script, { text: '{"findings": []}' }]);
  const flags = ['--seed-backlog', 'plan.md', '--dod', 'test -f b', '--verify', '! grep -qs BAD a'];
  const run = await repo.cli('run', '--project', 'x', '--goal', 'Make files', '--agent', 'claude', ...flags);
  expect(run.code, run.output).toBe(0);
  const cyclesIn = (index) => model.requests[index].prompt.match(/(?<=# goal-loop: x, cycle )\d/g);
  expect([cyclesIn(2), cyclesIn(4)]).toEqual([['1', '2'], ['3']]);
});
