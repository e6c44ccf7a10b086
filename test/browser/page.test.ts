import { expect, test } from 'vitest';
import { serve } from '../server/serve.ts';
import { makeLoop, says } from '../support/loop.ts';
import { useBrowser } from './browser.ts';
import { inflate } from './inflate.ts';
import { relay } from './relay.ts';

const DONE = ['--dod', 'test -f done'];
const open = useBrowser();

test('a card is added and moved by keyboard, dragged, and unblocked', async () => {
  const repo = await makeLoop({}, DONE);
  const { page, see, press, tab } = await open((await serve(repo)).url, '#/x/board');
  await see('No cards yet');
  await page.getByRole('button', { name: 'Add a card' }).press('Enter');
  await page.getByRole('dialog').waitFor();
  await page.keyboard.type('Write the docs');
  await page.keyboard.press('Enter');
  await see('Write the docs', 'Todo');
  const card = page.getByRole('button', { name: 'Write the docs' });
  await card.press('Shift+ArrowLeft');
  await see('Write the docs', 'Backlog');
  await page.keyboard.press('Enter');
  await page.getByRole('dialog', { name: 'Write the docs' }).waitFor();
  await page.keyboard.press('Escape');
  await page.getByRole('dialog').waitFor({ state: 'detached' });
  await page.keyboard.press('Shift+ArrowRight');
  await see('Write the docs', 'Todo');
  await card.dragTo(page.getByLabel('Backlog'));
  await see('Write the docs', 'Backlog');
  await repo.cli('board', 'edit', '1', '--block', 'Needs a key');
  await tab('Overview');
  await see('Needs a key', 'Needs you');
  await press('Unblock');
  await page.getByText('Needs a key').waitFor({ state: 'detached' });
  expect(await repo.json('board', 'show', '1')).not.toHaveProperty('blocked');
});

test("cards, diffs, output and the agent's words stay text, and fit a phone in either theme", async () => {
  const markup = `<img src=x onerror=alert(1)> [link](javascript:alert(1)) ${'w'.repeat(200)}`;
  const repo = await makeLoop({ markup }, ['--dod', 'cat markup; false']);
  await repo.cli('board', 'create', markup, '--status', 'todo', '--body', markup);
  await repo.run(
    `cp markup copy; printf 'a\\342\\200\\256b' > turned; ${says({ summary: markup })}`,
    '--max-cycles',
    '1',
  );
  const phone = { viewport: { width: 360, height: 700 }, colorScheme: 'dark' };
  const { page, see, tab, press, follow } = await open((await serve(repo)).url, '', phone);
  const opens = { Overview: '.criterion summary', Review: '.fold summary', Cycles: 'summary.cycle', Board: '.card' };
  for (const [name, selector] of Object.entries(opens)) {
    await tab(name);
    if (name === 'Review') await follow('Card by card');
    await page.locator(selector).first().click();
    if (name === 'Review' || name === 'Cycles') await see('a<U+202E>b', 'Diff');
    await see('<img src=x onerror=alert(1)>');
    expect(await page.locator('img, a[href^=javascript]').count(), name).toBe(0);
    expect(await page.evaluate(() => document.documentElement.scrollWidth), name).toBe(360);
  }
  await press('Close');
  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const dark = await background();
  await press('Switch between light and dark');
  await page.reload();
  expect(await background()).not.toBe(dark);
});

test('a lost connection is shown, and caught up with', async () => {
  const repo = await makeLoop({}, DONE);
  await repo.cli('board', 'create', 'Early');
  const { url, child, result } = await serve(repo);
  const cable = await relay(url);
  const { page, see } = await open(cable.url);
  await see('Early', 'Backlog');
  cable.pull();
  await see('may be out of date');
  await repo.cli('board', 'move', '1', 'todo');
  await repo.run('touch done');
  cable.plug();
  await see('Goal met', 'State');
  await see('Early', 'Review');
  expect(await page.locator('.cycle').count()).toBe(1);
  child.kill();
  await result;
  await serve(repo, '--port', url.port);
  await see('with a new token');
});

test('with 1,000 cards and 2,000 cycles the page draws a part, and finds the rest', async () => {
  const repo = await makeLoop({}, DONE);
  await repo.run('true', '--max-cycles', '1');
  inflate(repo.anchor, { cards: 1000, cycles: 2000 });
  const { page, see, tab } = await open((await serve(repo)).url);
  const elements = () => page.locator('*').count();
  await see('in 2,000 cycles');
  expect(await elements()).toBeLessThan(1000);
  await tab('Board');
  await page.getByLabel('Filter the cards').waitFor();
  expect(await elements()).toBeLessThan(2000);
  await page.getByLabel('Filter the cards').fill('chore 987');
  await see('Chore 987');
  await tab('Cycles');
  await page.locator('#cycle-2000').waitFor();
  expect(await elements()).toBeLessThan(3000);
  await page.getByRole('button', { name: /earlier$/ }).click();
  await page.locator('#cycle-1700').waitFor();
});
