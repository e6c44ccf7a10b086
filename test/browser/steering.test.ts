import { expect, test } from 'vitest';
import { release, serve, waitFor } from '../server/serve.ts';
import { makeLoop, says, steps } from '../support/loop.ts';
import { until } from '../support/repo.ts';
import { useBrowser } from './browser.ts';

const DONE = ['--dod', 'test -f done'];
const open = useBrowser();

test('a running loop is paused, steered, continued and stopped, and a held change is adopted', async () => {
  const repo = await makeLoop({}, DONE);
  const { page, see, fill, press } = await open((await serve(repo)).url);
  const runner = repo.start(['run', ...repo.agent(steps(waitFor('go'), waitFor('never')))]);
  await until(() => repo.calls() === 1);
  await press('Pause');
  await see('The open cycle finishes first', 'Now');
  release(repo, 'go');
  await see('Paused by you', 'Now');
  await press('Suggest');
  await fill('What should the agent know?', 'Try touch');
  await press('Send');
  await see('Try touch', 'Now');
  await press('Continue');
  await until(() => repo.calls() === 2 && repo.brief(2).includes('Try touch'));
  repo.write({ '.goal-loop/x/LOOP.md': repo.read('.goal-loop/x/LOOP.md').replaceAll('test -f done', 'test -f new') });
  await see('+ criterion: test -f new', 'Needs you');
  await press('Adopt');
  await see('test -f new', 'Definition of Done');
  expect(await page.evaluate(() => document.activeElement.tagName)).not.toBe('BODY');
  await press('Stop');
  await press('Stop now');
  expect((await runner.result).code).toBe(3);
  await see('Stopped', 'State');
});

test('a card is sent back with a note, and a rejected step is adopted after all', async () => {
  const repo = await makeLoop({ rules: 'old\n' }, [...DONE, '--protect', 'rules']);
  await repo.cli('board', 'create', 'Write a', '--status', 'todo');
  await repo.run(steps('echo first > a', 'echo looser > rules'), '--max-cycles', '2');
  const { page, see, fill, press, tab } = await open((await serve(repo)).url, '#/x/review/1');
  await see('Unproven', 'Evidence');
  await press('Reject');
  await fill('What is wrong with it?', 'Not so');
  await page.getByLabel('Revert its commits too').check();
  await press('Send back');
  await see('Nothing waits for your review');
  expect(repo.git('ls-tree', '--name-only', 'goal-loop/x')).toBe('rules');
  await tab('Cycles');
  await see('Card 1: sent back: Not so');
  await page.getByText('rejected', { exact: true }).click();
  await see('looser', 'Diff');
  await press('Adopt this step anyway');
  await see('The step is on the branch');
  expect(repo.git('show', 'goal-loop/x:rules')).toBe('looser');
});

test("a card that another's step finished shows that step, and proven cards are approved together", async () => {
  const repo = await makeLoop({}, DONE);
  const { url, post } = await serve(repo);
  for (const name of ['a', 'b'])
    await post('/api/loops/x/cards', { title: `Write ${name}`, verify: `test -f ${name}` });
  await post('/api/loops/x/cards', { title: 'Think' });
  await repo.run(steps('echo both > a; touch b', 'touch thought'), '--max-cycles', '2');
  const { see, press } = await open(url, '#/x/review/2');
  await see('Its proof held after cycle 1');
  await see('both', 'Diff');
  await press('Approve 2 that nothing objects to');
  await see('1 card', 'Waiting');
  await see('unproven', 'Waiting');
  expect((await repo.cards()).slice(0, 3).map(({ status }) => status)).toEqual(['done', 'done', 'review']);
});

test("a refusal to start shows in the dialog, and the agent's criteria are accepted there", async () => {
  const repo = await makeLoop({ 'a.txt': '1' }, []);
  const [, command] = repo.agent(steps(says({ criteria: ['test -f done'] }), 'touch done'));
  repo.set(`agent: {command: ${JSON.stringify(command)}}`);
  await repo.cli('revise');
  repo.write({ 'a.txt': '2' });
  const { page, see, press } = await open((await serve(repo)).url);
  await press('Start');
  await page.getByLabel('Works in').selectOption('checkout');
  await press('Start');
  await see('a.txt', 'Start x');
  await page.getByLabel('Works in').selectOption('include_dirty');
  await press('Start');
  await see('test -f done', "The agent's proposal");
  await press('Accept…');
  await press('Accept and start');
  await see('Goal met', 'State');
});
