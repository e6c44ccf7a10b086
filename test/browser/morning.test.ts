import { expect, test } from 'vitest';
import { contestedRun, dependentRun, reshapedRun } from '../review/scenes.ts';
import { serve } from '../server/serve.ts';
import { BROKEN_SUM, makeLoop, says, steps } from '../support/loop.ts';
import { until } from '../support/repo.ts';
import { PHONE, useBrowser } from './browser.ts';

const open = useBrowser();
const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';

test('the whole diff has a tree, each line leads to its card, and a comment on one becomes a card', async () => {
  const repo = await reshapedRun();
  const { page, see, fill, press, follow, shot } = await open((await serve(repo)).url, '#/x/review/diff');
  for (const name of ['added new.js', 'deleted gone.txt', 'renamed moved.txt', 'modified app.js'])
    await page.getByLabel('Files').getByRole('button', { name }).click();
  const line = (text) => page.locator('.diff-line', { hasText: text });
  await line('finish();').getByRole('button').click();
  await fill('What should change?', 'Call it end');
  await press('Make it a card');
  await see('Your comment is card 3');
  expect(await page.locator('.diff-line:has(+ .line-doubt)').textContent()).toContain('finish();');
  await shot('whole-diff');
  for (const [text, card] of [
    ['begin(2);', 1],
    ['step(20);', 2],
  ]) {
    await line(text).getByRole('link').click();
    await see(`Card ${card}`, 'Evidence');
    await follow('All changes');
  }
  await repo.run("echo 'end();' >> src/app.js");
  expect(repo.brief(3)).toMatch(/Call it end[\s\S]*> 30 \| finish\(\);/);
});

test('Review opens on each requirement with its evidence and screenshot, those that need the person first', async () => {
  const repo = await makeLoop({}, []);
  const cards = ['list', 'search', 'export'].map((key) => ({
    key,
    title: `Build the ${key}`,
    verify: key === 'export' ? undefined : `test -f ${key}`,
  }));
  const requirements = [
    ...cards.map(({ key }) => ({ text: `Users can ${key}`, card: key })),
    { text: 'Users can pay', left_out: 'It needs a bank' },
  ];
  const answers = [1, 2].map((id) => ({ id, met: true, evidence: `Clicked through ${id}`, screenshot: 'seen.png' }));
  repo.write({
    '../review.sh': `echo ${PIXEL} | base64 -d > seen.png; echo '${JSON.stringify({ findings: [], cards: answers })}'`,
  });
  await repo.run(
    steps(says({ cards, requirements }), 'touch list', 'touch search', 'touch export'),
    '--yes',
    '--reviewer-cmd',
    `sh ${repo.outside}/review.sh`,
  );
  const { page, see, press, tab, shot } = await open((await serve(repo)).url);
  await see('#1 list', 'Plan');
  await tab('Review');
  await see('2 of 4 with evidence, 2 need you', 'What was asked');
  expect(await page.locator('.requirement strong').allTextContents()).toEqual([
    'export Users can export',
    'Users can pay',
    'list Users can list',
    'search Users can search',
  ]);
  for (const text of ['It needs a bank', 'test -f list', 'Clicked through 1']) await see(text, 'What was asked');
  await until(() =>
    page
      .getByAltText('What the reviewer saw of card 1')
      .evaluate((image: HTMLImageElement) => image.naturalWidth === 1),
  );
  expect((await page.getByRole('heading', { name: 'Waiting' }).boundingBox()).height).toBeLessThan(25);
  await shot('asked');
  expect((await repo.cli('review')).stdout).toMatch(/^What was asked\n {2}! Users can export \(card 3: unproven\)/);
  await press('Approve 2 that nothing objects to');
  await see('1 card', 'Waiting');
});

test("a reviewer's finding stands beside its code, marks that card, and is gone once it is fixed", async () => {
  const repo = await contestedRun();
  const { page, see, press, follow, shot } = await open((await serve(repo)).url, '#/x/review/4');
  const marked = () => page.locator('.diff-line:has(+ .line-doubt)').textContent();
  expect(await marked()).toContain('admit(anyone);');
  await see('It was not fixed: It is fine as it is', 'Evidence');
  await see('Approve 2 that nothing objects to');
  expect(await page.locator('.verdicts button').allInnerTexts()).toEqual(['Dismiss it', 'Have it fixed']);
  await shot('finding');
  await follow('card 2');
  await see('Let users in', 'Evidence');
  await see('The token is never checked', 'Evidence');
  expect(await marked()).toContain('admit(anyone);');
  await follow('card 4');
  await press('Have it fixed');
  await press('Send back');
  await see('Card 4 is back in todo');
  expect((await repo.fix()).code).toBe(0);
  await page.getByLabel('Waiting').getByText('The token is never checked').click();
  await see('The agent has changed the code for it', 'Evidence');
  await see('checkToken();', 'Diff');
  await see('Approve 3 that nothing objects to');
  expect(await page.getByText('It was not fixed').count()).toBe(0);
});

test('a revert warns of the card that uses the code, and then withdraws its proof', async () => {
  const { page, see, fill, press } = await open((await serve(await dependentRun())).url, '#/x/review/1');
  await press('Reject');
  await see('#2 Add the total: its code uses tax');
  await fill('What is wrong with it?', 'No tax');
  await page.getByLabel('Revert its commits too').check();
  await press('Send back');
  await page.locator('.toast.warn', { hasText: 'Card 2 has lost its proof' }).waitFor();
  await see('Unproven', 'Evidence');
});

test("once a score's gain is reverted, the tile and the chart no longer show it", async () => {
  const repo = await makeLoop({ n: '100\n' }, ['--score', 'cat n', '--better', 'lower', '--score-goal', '20%']);
  await repo.run('echo 50 > n');
  const { page, see } = await open((await serve(repo)).url);
  await see('down from 100', 'Progress');
  await repo.cli('review', 'reject', '1', '--note', 'Not so', '--revert');
  await see('lower is better', 'Progress');
  await page.getByRole('img', { name: 'Score: from 100 to 100' }).waitFor();
});

test('unblocking or closing a card that asks about a test shows the question, and a claim with no edit can be agreed with', async () => {
  const repo = await makeLoop(BROKEN_SUM);
  await repo.run(says({ status: 'blocked', wrong_test: 'The spec says minus' }), '--max-cycles', '1');
  const { page, see, press, tab } = await open((await serve(repo)).url, '#/x/board');
  await page.locator('.card').dragTo(page.getByLabel('Done', { exact: true }));
  await see('The spec says minus', 'Evidence');
  await tab('Board');
  await page.locator('.card').click();
  await press('Unblock');
  await see('The spec says minus', 'Evidence');
  expect(await repo.cards()).toMatchObject([{ status: 'todo', blocked: true }]);
  await press('Agree: let it edit the test');
  await see('You agree');
  expect((await repo.run("sed -i 's/, 5)/, -1)/' sum.test.js", '--max-cycles', '1')).code).toBe(0);
  expect(repo.brief(2)).toContain('You are right that the test is wrong');
});

test('on a phone, the queue is above a large diff, Send back is in view, and the board opens on its cards', async () => {
  const repo = await makeLoop({}, ['--dod', 'goal-loop board drained']);
  const titles = Array.from(
    { length: 8 },
    (_, index) => `Extend the list, part ${index}, ${'at some length '.repeat(8)}`,
  );
  for (const title of titles) await repo.cli('board', 'create', title, '--status', 'todo');
  await repo.run('seq 400 >> list');
  const { page, see, press, tab, shot } = await open((await serve(repo)).url, '#/x/review/1', PHONE);
  await see('400', 'Diff');
  const box = (part) => part.first().boundingBox();
  expect((await box(page.getByLabel('Waiting'))).y).toBeLessThan((await box(page.getByLabel('Diff'))).y);
  await press('Reject');
  await see('#8 Extend');
  expect((await box(page.getByRole('button', { name: 'Send back' }))).y).toBeLessThan(670);
  await shot('reject-phone');
  await press('Close');
  await tab('Board');
  const { x, width } = await box(page.locator('.card'));
  expect([x >= 0, x + width <= 360]).toEqual([true, true]);
});
