import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scaffold } from '../../scaffold/scaffold.ts';
import { readDocuments } from '../../src/config/documents.ts';
import { Refusal } from '../../src/system/errors.ts';
import { makeRepo, scratch, writeFiles } from '../support/repo.ts';
import { cardsOf, contentsOf, documentsOf } from './support.ts';

const PROJECT = {
  'package.json': JSON.stringify({ scripts: { test: 'touch ran', lint: 'sh scripts/lint.sh' } }),
  'package-lock.json': '{}',
  'scripts/lint.sh': 'touch ran\n',
};
const ARGS = ['scaffold', '--project', 'x', '--goal', 'Get the tests green'];
const make = (repo, options = {}) => scaffold({ cwd: repo.dir, project: 'x', goal: 'Get the tests green', ...options });

test('a name and a goal are enough: it detects the rest, runs nothing and leaves git clean', async () => {
  const repo = makeRepo(PROJECT);
  writeFiles(repo.bin, { codex: '#!/bin/sh\ntouch ran\n' });
  const { code, stdout } = await repo.cli(...ARGS);
  expect(code).toBe(0);
  expect(stdout).toMatch(/Done when +npm test[\s\S]*Protect +scripts\/lint\.sh[\s\S]*Agent +codex/);
  expect(stdout).toMatch(/proposes criteria[\s\S]*Next: goal-loop run\n/);
  expect(documentsOf(repo)).toMatchObject({
    goal: 'Get the tests green',
    warnings: [],
    frozen: {
      criteria: [{ command: 'npm test' }],
      settings: { tests: { run: 'npm test' }, verify: ['npm run lint'], agent: { name: 'codex' } },
    },
  });
  expect(repo.read('.goal-loop/x/LOOP.md')).toContain('goal-loop next --project x');
  expect(repo.git('status', '--porcelain')).toBe('');
});

test('a criterion that runs a suite is the test command, and a written DoD is not inferred', async () => {
  const repo = makeRepo(PROJECT);
  const result = await repo.json(...ARGS, '--dod', 'test -f a', '--dod', 'node --test a', '--verify', 'true');
  expect(result).toMatchObject({
    dod: ['test -f a', 'node --test a'],
    tests: 'node --test a',
    verify: ['true'],
    inferred: false,
  });
});

test('a score goal infers no criterion, and says so where nothing will end the loop', async () => {
  const repo = makeRepo({ ...PROJECT, 'bench.sh': '#!/bin/sh\n' });
  const { stdout } = await repo.cli(...ARGS, '--score', './bench.sh', '--better', 'lower');
  expect(stdout).toContain('runs until STOP or a limit');
  const { frozen, inferred } = await make(repo, {
    project: 'y',
    score: './bench.sh',
    better: 'lower',
    scoreGoal: '30%',
  });
  expect([inferred, frozen.criteria, frozen.settings.score.goal]).toEqual([false, [], { value: 30, percent: true }]);
  expect(frozen.settings.protect).toContain('bench.sh');
});

test('in a subfolder it records the folder, and writes globs from the root', async () => {
  const repo = makeRepo({ 'web/check.sh': '' });
  const { anchor, frozen } = await make(repo, {
    cwd: repo.path('web'),
    dod: ['sh check.sh'],
    target: ['./src/**', '/x$/'],
  });
  expect(anchor).toBe(repo.path('.goal-loop/x'));
  expect(frozen.settings).toMatchObject({ dir: 'web', target: ['web/src/**', '/x$/'], protect: ['web/check.sh'] });
});

test('run again it changes nothing, even after edits; another goal is refused', async () => {
  const repo = makeRepo(PROJECT);
  await make(repo);
  repo.write({ '.goal-loop/x/GOAL.md': `${repo.read('.goal-loop/x/GOAL.md')}\nKeep the API.\n` });
  const before = contentsOf(repo.path('.goal-loop'));
  expect(await make(repo)).toMatchObject({ created: false, warnings: [] });
  expect((await make(repo, { dod: ['false'] })).warnings).toEqual([expect.stringContaining('not those of --dod')]);
  await expect(make(repo, { goal: 'Get the tests' })).rejects.toThrow(/has another goal.*--force/);
  expect(contentsOf(repo.path('.goal-loop'))).toEqual(before);
});

test('--force rewrites even broken documents, keeps each backup, and keeps the cards and the history', async () => {
  const repo = makeRepo({ ...PROJECT, 'todo.txt': 'One\n' });
  await make(repo, { seedBacklog: 'todo.txt' });
  const [cards, ledger] = [contentsOf(repo.path('.goal-loop/x/board/tasks')), repo.read('.goal-loop/x/ledger.jsonl')];
  repo.write({ '.goal-loop/x/LOOP.md': 'broken' });
  await make(repo, { goal: 'Second', force: true });
  await make(repo, { goal: 'Third', force: true });
  expect(documentsOf(repo).goal).toBe('Third');
  expect(repo.read('.goal-loop/x/backups/001/LOOP.md')).toBe('broken');
  expect(repo.read('.goal-loop/x/backups/002/GOAL.md')).toContain('Second');
  expect(contentsOf(repo.path('.goal-loop/x/board/tasks'))).toEqual(cards);
  expect(repo.read('.goal-loop/x/ledger.jsonl').startsWith(ledger)).toBe(true);
});

test('an anchor that has vanished comes back, and is not replaced', async () => {
  const repo = makeRepo(PROJECT);
  await make(repo, { dod: ['test -f mine'] });
  rmSync(repo.path('.goal-loop'), { recursive: true });
  expect(await make(repo)).toMatchObject({ created: false, frozen: { criteria: [{ command: 'test -f mine' }] } });
});

test('deleting the documents is no way to write new ones without --force', async () => {
  const repo = makeRepo();
  await make(repo, { dod: ['false'] });
  for (const name of ['GOAL.md', 'LOOP.md']) rmSync(repo.path(`.goal-loop/x/${name}`));
  const outcome = await make(repo, { dod: ['true'] }).catch((error) => error);
  expect(outcome.created).not.toBe(true);
  expect(repo.read('.goal-loop/x/ledger.jsonl')).not.toContain('"true"');
});

test('an anchor in a folder of its own keeps its name, and stays out of git', async () => {
  const repo = makeRepo();
  await make(repo, { anchorDir: 'docs/loop' });
  await expect(make(repo, { project: 'y', anchorDir: 'docs/loop', force: true })).rejects.toThrow(/of the loop x/);
  const rewritten = await make(repo, { project: undefined, goal: 'Other', anchorDir: 'docs/loop', force: true });
  expect(rewritten).toMatchObject({ project: 'x', goal: 'Other' });
  expect(repo.git('status', '--porcelain')).toBe('');
});

test('a checklist seeds todo in its order, without ticked items or doubles', async () => {
  const list =
    '# Plan\r\n\r\n- [ ] First "$(x)"\r\n  More words.\r\n- [x] Done\r\n  - [\u00a0] Under it\r\n1. Third\r\n#4 is flaky\r\n• Third\r\n';
  const repo = makeRepo({ 'plan.md': Buffer.from(`\uFEFF${list}`, 'utf16le') });
  expect((await make(repo, { seedBacklog: 'plan.md' })).seeded).toBe(4);
  expect((await make(repo, { seedBacklog: 'plan.md' })).seeded).toBe(0);
  expect(cardsOf(repo).map(({ title, status, body }) => [title, status, body.trim()])).toEqual([
    ['First "$(x)"', 'todo', 'More words.'],
    ['Under it', 'todo', ''],
    ['Third', 'todo', ''],
    ['#4 is flaky', 'todo', ''],
  ]);
});

test('goals and commands stay text, in a folder with any name', async () => {
  const repo = makeRepo({}, { name: 'Jürgen Müller/my app (1)' });
  const goal = '---\nRemove <!-- old --> `$(touch canary)` {{x}} "日本"\n## Definition of Done';
  const command = 'test "`echo a: b`" = \'$(touch canary) #\'';
  expect(
    (await repo.cli('scaffold', '--project', 'x', '--goal', goal, '--dod', command, '--verify', command)).code,
  ).toBe(0);
  expect(documentsOf(repo)).toMatchObject({
    goal,
    frozen: { criteria: [{ command }], settings: { verify: [command] } },
  });
  expect(repo.has('canary')).toBe(false);
});

test('outside git, with an anchor elsewhere, the nudge names the anchor', async () => {
  const [cwd, anchorDir] = [scratch(), join(scratch(), 'my anchor')];
  const result = await scaffold({ cwd, goal: 'Write the notes', anchorDir });
  expect(result).toMatchObject({ project: 'write-notes', select: ` --anchor-dir '${anchorDir}'`, inferred: true });
  expect(result.warnings).toEqual([expect.stringContaining('not a git repository')]);
  expect(readDocuments(anchorDir).frozen.criteria).toEqual([]);
  expect(contentsOf(cwd)).toEqual({});
});

test('bad input is refused in one line, and nothing is written', async () => {
  const repo = makeRepo({ 'docs/README.md': 'Mine', 'logo.png': 'PNG\0\0' });
  const before = contentsOf(repo.dir);
  const cases = [
    [{ project: '../up' }, /is a path/],
    ...['a b', 'a..b', 'a.lock', '-a', '', 'a'.repeat(61)].map((project) => [{ project }, /cannot name a branch/]),
    [{ goal: ' ' }, /no goal/],
    [{ goal: 'x'.repeat(5 << 20) }, /limit of 4 MB/],
    [{ dod: ['no-such-command --x'] }, /--dod .* needs no-such-command, which is not installed/],
    [{ dod: [''] }, /--dod cannot be ""/],
    [{ score: 'echo 1' }, /--better lower or --better higher/],
    [{ scoreGoal: '3' }, /--score-goal needs a score/],
    [{ score: 'echo 1', better: 'lower', scoreGoal: 'fast' }, /--score-goal cannot be "fast"/],
    [{ agent: 'nobody' }, /--agent-cmd/],
    [{ discovery: 'tests,jira' }, /--discovery/],
    [{ target: ['/(/'] }, /--target/],
    [{ protect: ['../x'] }, /is outside/],
    [{ seedBacklog: 'none.txt' }, /none\.txt is not there/],
    [{ seedBacklog: 'logo.png' }, /not text/],
    [{ anchorDir: '.' }, /a folder of its own/],
    [{ anchorDir: 'docs' }, /has other files/],
    [{ anchorDir: 'logo.png/x' }, /is a file/],
    [{ from: 'docs' }, /has no loop to convert/],
  ];
  for (const [options, message] of cases) {
    const error = await make(repo, options).catch((thrown) => thrown);
    expect(error, JSON.stringify(options).slice(0, 80)).toBeInstanceOf(Refusal);
    expect(error.message).toMatch(message);
    expect(error.message).not.toContain('\n');
  }
  expect(await repo.cli('scaffold')).toMatchObject({ code: 2, stdout: '', stderr: expect.stringContaining('--goal') });
  expect(contentsOf(repo.dir)).toEqual(before);
});
