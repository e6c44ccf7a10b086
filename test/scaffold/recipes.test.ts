import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'shell-quote';
import { expect, test } from 'vitest';
import { createAgent } from '../../src/agents/index.ts';
import { runCommand } from '../../src/checks/command.ts';
import { makeRepo, PROJECT_ROOT, writeFiles } from '../support/repo.ts';
import { documentsOf } from './support.ts';

const manual = readFileSync(join(PROJECT_ROOT, 'docs/migrating.md'), 'utf8');

test("the manual's rubric is protected, says what falls short, and passes only on the judge's PASS", async () => {
  const [script, command] = [...manual.split('## A rubric')[1].matchAll(/```sh\n([\s\S]*?)```/g)].map(
    ([, code]) => code,
  );
  const repo = makeRepo({ 'check-rubric.sh': script, 'rubric.md': 'Be polite.\n', 'essay.md': 'Go away.\n' });
  writeFiles(repo.bin, { claude: '#!/bin/sh\ngrep -q Please && echo PASS || printf "No PASS: too blunt\\nFAIL\\n"\n' });
  await repo.cli(...parse(command).slice(1), '--project', 'x');
  const { criteria, settings } = documentsOf(repo).frozen;
  expect(settings.protect).toEqual(['rubric.md', 'check-rubric.sh']);

  const check = () =>
    runCommand(criteria[0].command, { root: repo.dir, cwd: repo.dir, env: repo.env, timeoutMs: 60_000 });
  expect(await check()).toMatchObject({ passed: false, output: expect.stringContaining('too blunt') });
  repo.write({ 'essay.md': 'Please.\n' });
  expect((await check()).passed).toBe(true);
  writeFiles(repo.bin, { claude: '#!/bin/sh\necho PASS; exit 1\n' });
  expect((await check()).passed).toBe(false);
});

const recipes = [...manual.matchAll(/\| `([^`]*my-agent[^`]*)` \|/g)].map(([, command]) => command);

test.each([0, 1, 2].map((row) => recipes[row]))('the agent command %s gets the brief as text', async (recipe) => {
  const repo = makeRepo();
  writeFiles(repo.bin, {
    'my-agent': '#!/bin/sh\ncase $1 in --prompt) printf %s "$2";; --file) cat "$2";; *) cat;; esac\n',
  });
  await repo.cli('scaffold', '--project', 'x', '--goal', 'Say hello', '--agent-cmd', recipe);
  const brief = 'Say "hello"\n$(echo no) `echo no` *';
  const turn = await createAgent(documentsOf(repo).frozen.settings.agent).run({
    brief,
    cwd: repo.dir,
    env: repo.env,
    timeoutMs: 60_000,
    signal: new AbortController().signal,
    logFile: join(repo.outside, 'agent.log'),
  });
  expect([turn.reply, turn.failure]).toEqual([brief, undefined]);
});
