import { execFile, spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { says, steps } from '../support/loop.ts';
import { BIN, PROJECT_ROOT, scratch } from '../support/repo.ts';
import { loopOnGitHub, TOOLS } from './support.ts';

const [, RECIPE] = /^```yaml\n([\s\S]*?)^```/m.exec(readFileSync(join(PROJECT_ROOT, 'docs/pull-requests.md'), 'utf8'));

test('actionlint finds no fault in the recipe, and would find text from an issue in a script', () => {
  const lint = (input) =>
    spawnSync(join(TOOLS, 'actionlint'), ['-'], { input, cwd: scratch(), env: { PATH: TOOLS }, encoding: 'utf8' });
  expect(lint(RECIPE)).toMatchObject({ status: 0, stdout: '' });
  expect(lint(RECIPE.replace('"$TITLE"', '"$' + '{{ github.event.issue.title }}"')).stdout).toContain(
    'potentially untrusted',
  );
});

test("the recipe turns a writer's issue into a pull request, and refuses anyone else's", async () => {
  const loop = await loopOnGitHub();
  const [, agent] = loop.agent(steps(says({ criteria: ['test -f done'] }), 'touch done'));
  loop.write({ '../bin/goal-loop': `#!/bin/sh\nexec node '${BIN}' "$@" --agent-cmd "${agent}"\n` });
  const { steps: all } = parse(RECIPE).jobs.work;
  const run = ({ run: script }, env) =>
    new Promise((done) => {
      const options = {
        cwd: loop.dir,
        env: { ...loop.env, GITHUB_REPOSITORY: 'acme/app', RUNNER_TEMP: loop.outside, ...env },
      };
      execFile('bash', ['-e', '-c', script], options, (error, stdout, stderr) =>
        done({ code: error?.code ?? 0, output: stdout + stderr }),
      );
    });
  for (const [AUTHOR, LABELLER, code] of [
    ['writer', 'owner', 0],
    ['reader', 'owner', 1],
    ['stranger', 'owner', 1],
    ['writer', 'reader', 1],
  ])
    expect(await run(all[0], { AUTHOR, LABELLER }), `${AUTHOR} ${LABELLER}`).toMatchObject({ code });
  const issue = { NUMBER: '7', TITLE: 'Add $(touch pwned) export', BODY: 'Ask @ann.' };
  expect(await run(all.at(-1), issue)).toMatchObject({ code: 0 });
  expect(loop.hub.requests).toMatchObject([{ title: issue.TITLE, headRefName: 'goal-loop/issue-7', isDraft: false }]);
  expect(loop.has('pwned')).toBe(false);
});
