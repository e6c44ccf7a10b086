import { expect, test } from 'vitest';
import { serve, waitFor } from '../server/serve.ts';
import { makeLoop } from '../support/loop.ts';
import { useBrowser } from './browser.ts';

const open = useBrowser();

test('a merge that loses the goal or conflicts is a warning, and is not offered again', async () => {
  const repo = await makeLoop({ list: 'old\n' }, ['--dod', 'grep -q ours list && test ! -f spoiler']);
  await repo.run('echo ours > list');
  const { page, see, press } = await open((await serve(repo)).url);
  for (const [files, warning] of [
    [{ spoiler: '' }, 'the goal is not met on the merge'],
    [{ list: 'theirs\n' }, 'The merge conflicts'],
  ]) {
    repo.write(files);
    repo.git('add', '-A');
    repo.git('commit', '-qm', 'Theirs');
    await press('Merge it in');
    await page.locator('.toast.warn', { hasText: warning }).waitFor();
  }
  await see('The merge of main conflicts', 'Needs you');
  expect(await page.getByText('Merge it in').count()).toBe(0);
  expect((await repo.cli('status')).stdout).toMatch(/The merge of main conflicts.*goal-loop run/);
});

test('the last rejected cycle stays in view when it is adopted, with the focus', async () => {
  const repo = await makeLoop({ rules: 'old\n' }, ['--dod', 'test -f done', '--protect', 'rules']);
  await repo.run('echo looser > rules', '--max-cycles', '1');
  const { page, press } = await open((await serve(repo)).url, '#/x/cycles');
  await press('Rejected 1');
  await page.locator('summary.cycle').click();
  await press('Adopt this step anyway');
  await page.locator('summary.cycle:focus', { hasText: 'adopted' }).waitFor();
});

test('with workers, the chart credits a gain to the cycle that made it', async () => {
  const repo = await makeLoop({}, ['--dod', 'test -f gain', '--dod', 'test -f never']);
  for (const title of ['Gain', 'Dawdle']) await repo.cli('board', 'create', title, '--status', 'todo');
  const gain = `${waitFor('second')}; touch gain`;
  const dawdle = `touch "$OUT/second"; until git -C '${repo.path('.')}' cat-file -e goal-loop/x:gain; do sleep 0.1; done; touch other`;
  await repo.run(
    `if [ $GOAL_LOOP_CYCLE = 1 ]; then ${gain}; else ${dawdle}; fi`,
    '--workers',
    '2',
    '--max-cycles',
    '2',
  );
  const gains = (await repo.events()).filter(({ type, passed }) => type === 'check' && passed === 1);
  expect(gains[0].after_cycle).toBe(1);
  const { page, see } = await open((await serve(repo)).url);
  await page.locator('.chart').hover({ position: { x: 80, y: 40 } });
  await see('Cycle 1 kept', 'Progress');
  await see('Criteria met: 1', 'Progress');
});

test('a blocked card is named by its title, and an edit that was given up does not come back', async () => {
  const repo = await makeLoop({}, ['--dod', 'test -f done']);
  await repo.cli('board', 'create', 'Call the bank', '--status', 'todo');
  await repo.cli('board', 'edit', '1', '--block', 'Needs a key');
  const { page, see, fill, press } = await open((await serve(repo)).url);
  await see('Card 1 is blocked: Call the bank', 'Needs you');
  for (const _ of [1, 2]) {
    await page.locator('.card').click();
    await press('Edit');
    expect(await page.getByLabel('Title', { exact: true }).inputValue()).toBe('Call the bank');
    await fill('Title', 'Never mind');
    await press('Close');
  }
});
