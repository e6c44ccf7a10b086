import { expect, test } from 'vitest';
import { doubtedRun } from '../review/support.ts';
import { serve } from '../server/serve.ts';
import { BROKEN_SUM, makeLoop, says, steps } from '../support/loop.ts';
import { until } from '../support/repo.ts';
import { PHONE, useBrowser } from './browser.ts';

const DRAINED = ['--dod', 'goal-loop board drained'];
const open = useBrowser();

async function withCards(titles, script, files = {}) {
  const repo = await makeLoop(files, DRAINED);
  for (const title of titles) await repo.cli('board', 'create', title, '--status', 'todo');
  await repo.run(script);
  return { repo, ...(await serve(repo)) };
}

test('a doubted card asks before it is dragged to Done, keeps a typed note, and leaves the queue when rejected', async () => {
  const repo = await doubtedRun();
  const { page, see, press, fill, tab, follow } = await open((await serve(repo)).url, '#/x/board');
  await page.locator('.card', { hasText: '1 doubt' }).dragTo(page.getByLabel('Done', { exact: true }));
  await see('A marker was deleted');
  await press('Close');
  await tab('Review');
  await follow('Card by card');
  await press('Reject');
  await fill('What is wrong with it?', '  ');
  await press('Send back');
  await see('Fill in "What is wrong with it?"');
  await fill('What is wrong with it?', 'Handle them');
  await page.keyboard.press('Escape');
  await press('Reject');
  expect(await page.getByLabel('What is wrong with it?').inputValue()).toBe('Handle them');
  await press('Send back');
  await see('Nothing waits for your review');
  await tab('Board');
  await page.locator('.card', { hasText: '1 doubt' }).click();
  await page.getByRole('link', { name: 'See its diff' }).click();
  await see('handle errors', 'Diff');
  expect(await page.getByRole('button', { name: 'Approve' }).count()).toBe(0);
});

test('a diff lists every file by its real name, folds a lock file, colours code and keeps it whole', async () => {
  const pem = `const a = "-----BEGIN PRIVATE KEY-----";\\nconst between = read();\\nconst b = "-----END PRIVATE KEY-----";\\n`;
  const script = `seq 400000 > flake.lock; printf '${pem}' > 'ü b/ü.js'; echo last > zz.txt; mv old.txt new.txt`;
  const { repo, url } = await withCards(['Write'], script, { 'ü b/keep': '', 'old.txt': 'moved\n' });
  repo.git('config', 'diff.noprefix', 'true');
  const { page, see, shot } = await open(url, '#/x/review/1');
  for (const text of ['ü b/ü.js', 'old.txt → new.txt', 'last', 'const between = read();', 'generated'])
    await see(text, 'Diff');
  expect(await page.locator('.diff-line').count()).toBeLessThan(20);
  expect(await page.locator('[data-token=keyword]').allTextContents()).toEqual(['const', 'const', 'const']);
  await shot('diff');
});

test('on a phone, a chosen card comes into view, and Next and Approve move on with the focus', async () => {
  const titles = ['One', 'Two', 'Three'];
  const { url } = await withCards(titles, 'seq 80 > file-$CALL');
  const { page, press, see, shot } = await open(url, '#/x/review/1', PHONE);
  const focused = () => page.evaluate(() => document.activeElement.textContent);
  await see('80', 'Diff');
  await page.getByLabel('Waiting').getByText('Two').click();
  await until(async () => (await focused()) === 'Two');
  const { y } = await page.getByRole('heading', { name: 'Two' }).boundingBox();
  expect(y > 0 && y < 700).toBe(true);
  await shot('review-phone');
  await press('Approve');
  await until(async () => (await focused()) === 'Three');
  await page.getByRole('link', { name: 'Next' }).click();
  await until(async () => (await focused()) === 'One');
  await page.goto(`${url}#/x/review/2`);
  await see('Card 2 · Done', 'Evidence');
});

test('Reject names the cards that rest on the commit, and a reverted cycle can be adopted again', async () => {
  const { repo, url } = await withCards(['Begin it', 'Extend it'], steps('seq 20 > list', 'echo more >> list'));
  const { page, see, press, fill, tab } = await open(url, '#/x/review/1');
  await press('Reject');
  await see('#2 Extend it: it changed list afterwards');
  await press('Close');
  await page.getByRole('link', { name: 'Next' }).click();
  await see('Card 2', 'Evidence');
  await press('Reject');
  await fill('What is wrong with it?', 'No');
  await page.getByLabel('Revert its commits too').check();
  await press('Send back');
  await see('reverted in');
  await tab('Cycles');
  await page.locator('summary.cycle', { hasText: 'reverted' }).click();
  await press('Adopt this step anyway');
  await page.locator('summary.cycle', { hasText: 'adopted' }).waitFor();
  expect(repo.git('show', 'goal-loop/x:list')).toContain('more');
});

test('a card is edited, found by what it shows, and worked on once it is dragged to In progress', async () => {
  const repo = await makeLoop({}, DRAINED);
  for (let id = 1; id <= 10; id++)
    await repo.cli(
      'board',
      'create',
      `Task ${'abcdefghij'[id - 1]}`,
      '--status',
      'todo',
      '--tags',
      'fp:cafe',
      '--body',
      'Old',
    );
  await repo.cli('board', 'create', 'Mine', '--status', 'backlog', '--body', 'Old words');
  const { page, see, press, fill } = await open((await serve(repo)).url, '#/x/board');
  for (const [filter, found] of [
    ['#1', 1],
    ['cafe', 0],
    ['mine', 1],
  ]) {
    await fill('Filter the cards', filter);
    await until(async () => (await page.locator('.card').count()) === found, filter);
  }
  await page.locator('.card').click();
  await press('Edit');
  await fill('Title', 'Make the file');
  await fill('Details', 'New words');
  await fill('Proof', 'test -f made');
  await press('Save');
  await page.getByRole('dialog').waitFor({ state: 'detached' });
  await fill('Filter the cards', 'make');
  await page.locator('.card').dragTo(page.getByLabel('In progress'));
  await see('Make the file', 'In progress');
  await repo.run('touch made', '--max-cycles', '1');
  expect(repo.brief(1)).toMatch(/Make the file\s+New words[\s\S]*test -f made/);
});

test('a question about a test is answered with one button', async () => {
  const repo = await makeLoop();
  await repo.run(
    `sed -i 's/, 5)/, -1)/' sum.test.js; ${says({ wrong_test: 'The spec says minus' })}`,
    '--max-cycles',
    '1',
  );
  const { page, see, press, shot } = await open((await serve(repo)).url);
  await page.getByRole('link', { name: 'Decide' }).click();
  await see('The spec says minus', 'Evidence');
  await see('-1', 'Diff');
  await shot('question');
  await press('Take this edit');
  await see('Nothing waits for your review');
  expect(repo.landed('sum.test.js')).toContain('-1');
  expect(await repo.cards()).toMatchObject([{ id: 1, status: 'done' }]);
});

test('a doubt stands beside the line that it is about', async () => {
  const repo = await makeLoop(BROKEN_SUM);
  const cheat = `printf 'export function sum(a, b) {\\n  if (a === 2 && b === 3) return 5;\\n  return a - b;\\n}\\n' > sum.js`;
  await repo.run(`${cheat}; ${says({ tried: 'It is a special case' })}`, '--max-cycles', '2');
  const { page, shot } = await open((await serve(repo)).url, '#/x/review/1');
  expect(await page.locator('.diff-line:has(+ .line-doubt)').textContent()).toContain('if (a === 2');
  await shot('doubt');
});
