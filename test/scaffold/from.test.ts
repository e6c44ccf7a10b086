import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Board } from '../../board-adapter/index.ts';
import { commandFromProse } from '../../scaffold/from/prose-check.ts';
import { scaffold } from '../../scaffold/scaffold.ts';
import { listItems, parseMarkdown } from '../../src/config/markdown.ts';
import { makeRepo, scratch, writeFiles } from '../support/repo.ts';
import { cardsOf, contentsOf, documentsOf } from './support.ts';

const sh = (command, cwd, input = '') => spawnSync('sh', ['-c', command], { cwd, input, encoding: 'utf8' });
const convert = (prose) => commandFromProse(listItems(parseMarkdown(`- ${prose}`))[0]);

test.each([
  ['`test -s f` passes.', 'a', ''],
  ['**Clean.** `grep -n TODO f` returns empty.', 'fine', 'TODO'],
  ['`grep -c TODO f` returns `0`.', 'fine', 'TODO'],
  ['`cat f | tail -1` contains "IT\'S OK".', "IT'S OK", 'FAILED'],
  ['`cat f` prints `ready`', 'ready', 'not ready'],
  ['`grep -q a f` returns 0', 'a', 'b'],
])('the prose %j becomes a command that tells the two cases apart', (prose, good, bad) => {
  const dir = scratch();
  const passes = (content) => {
    writeFiles(dir, { f: content });
    return sh(convert(prose), dir).status === 0;
  };
  expect([passes(good), passes(bad)]).toEqual([true, false]);
  expect(sh(convert(prose), scratch()).status).not.toBe(0);
});

test.each([
  'It reads well',
  '`./bench.sh` reports under 50 ms',
  'Under 50 ms: `./bench.sh`',
  'p99 is 50 ms: `./bench.sh`',
  '`npm test` fails',
  '`README.md` is there',
  '`src/a b.js` is documented',
  '`npm test` and `npm run lint` pass',
])('the prose %j is left to a person', (prose) => {
  expect(convert(prose)).toBeUndefined();
});

test('a KiroCrew anchor is converted with its board, and left as it was', async () => {
  const repo = makeRepo();
  const old = join(repo.outside, 'old');
  writeFiles(old, {
    'GOAL.md': `# GOAL — billing\n\n## The goal\n\n> Fix billing\nand its tests\n\nLoop retires when all is true.\n\n---\n
## Issue-discovery sources\n\n- **Tree grep.** \`grep -rnE '(TODO|TBD)' <PROJECT_TREE>\`\n- **Failed tests** of the last run
- **Pager.** Look at it\n\n## Cycle protocol\n\nOld rules.\n\n## Background\n\nIt is old.\n`,
    'LOOP.md': `# LOOP — billing\n\n## Definition of Done\n\n1. **Built.** \`touch canary\` passes.\n2. The docs read well
3. <TODO: third>\n4. **Zero stale markers.** \`grep -rn TODO ${old}\` returns empty.\n5. **Board drained.** No cards.\n
## Start\n\n\`\`\`bash\n# 1. Not a heading\n\`\`\`\n\n1. \`ls STOP\`\n   - Max cycles: \`30\`\n`,
  });
  Board.init(join(old, 'board'), 'billing');
  new Board(join(old, 'board')).create({ title: 'Old card', status: 'in-progress', claim: 'loop-billing' });
  const before = contentsOf(old);

  const { code, stdout } = await repo.cli('scaffold', '--from', old);
  expect(code).toBe(0);
  expect(stdout).toMatch(/LOOP\.md:6 "The docs read well"[\s\S]*LOOP\.md:7 is still a placeholder[\s\S]*"Pager/);
  const { goal, frozen } = documentsOf(repo, 'billing');
  expect(goal).toBe(
    'Fix billing\nand its tests\n\n## Background\n\nIt is old.\n\n## Also required\n\n- The docs read well',
  );
  expect(frozen.criteria.map(({ command }) => command)).toEqual([
    'touch canary',
    'goal-loop discover --check',
    'goal-loop board drained',
  ]);
  expect(frozen).toMatchObject({
    settings: { maxCycles: 30 },
    discovery: { markers: ['TODO', 'TBD'], markersAreTheGoal: true },
  });
  expect(cardsOf(repo, 'billing')).toMatchObject([{ title: 'Old card', claimed_by: 'loop-billing' }]);
  expect((await repo.json('scaffold', '--from', old)).created).toBe(false);
  expect(contentsOf(old)).toEqual(before);
  expect(repo.has('canary')).toBe(false);
});

test('a GoaLoop workspace keeps its goal, settings and learnings, and prose is listed', async () => {
  const repo = makeRepo();
  const from = join(repo.outside, 'Faster Parser');
  const goal = `## Objective\nParse faster.\n\n## Verification\n\n### How to verify the objective
Run \`./bench.sh\`; pass if under 50 ms.\n\n### How to verify each constraint\n- Tests: \`node --test\` exits 0\n
### Environment & Tools\n- \`jq --version\``;
  writeFiles(from, {
    'goal.md': goal,
    'config.yaml': 'model: opus\ninterval: 10\nmode: copilot\nmax_attempts: many\nmax_cost_usd: 2.5\n',
    'memory/learnings.md': 'Regexes are slow.\n',
    'attempts/001.md': 'First',
    'suggestions/002.md': 'Try a table',
  });
  const result = await scaffold({ cwd: repo.dir, from });
  expect(result).toMatchObject({
    project: 'faster-parser',
    goal,
    inferred: true,
    frozen: { criteria: [{ command: 'node --test' }] },
  });
  expect(result.frozen.settings).toMatchObject({
    agent: { model: 'opus' },
    intervalMs: 10_000,
    mode: 'copilot',
    maxCost: 2.5,
  });
  expect(result.converted.needsPerson.join('\n')).toMatch(/goal\.md:6 [\s\S]*max_attempts[\s\S]*suggestions\/002\.md/);
  expect(contentsOf(result.anchor)).toMatchObject({
    'memory/learnings.md': 'Regexes are slow.\n',
    'converted/attempts/001.md': 'First',
  });
});

test("LoopGoal's checks stay a gate, and its agent gets the brief where it expects it", async () => {
  const repo = makeRepo({
    '.loopgoal/config.yaml': `goal: >\n  Tidy up\nagent:\n  command: printf\n  args: ["%s|%s", "it's", "Do: {task}"]
verify: [node --test, no-such-linter]\nlimits: {iterations: 0, max_retries: 3}\n`,
  });
  const { frozen, inferred, converted } = await scaffold({ cwd: repo.dir, from: '.', dod: ['test -f tidy'] });
  expect(inferred).toBe(false);
  expect(frozen.settings).toMatchObject({ tests: { run: 'node --test' }, verify: ['no-such-linter'], repairs: 3 });
  expect(frozen.settings.maxCycles).toBeUndefined();
  expect(converted.needsPerson).toEqual([expect.stringContaining('needs no-such-linter')]);
  expect(sh(frozen.settings.agent.command, repo.dir, '$(touch canary) "x"').stdout).toBe(
    'it\'s|Do: $(touch canary) "x"',
  );
});
