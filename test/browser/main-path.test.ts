import { describe, expect, test } from 'vitest';
import { release, serve, waitFor } from '../server/serve.ts';
import { BROKEN_SUM, FIX_SUM } from '../support/loop.ts';
import { makeRepo } from '../support/repo.ts';
import { useBrowser } from './browser.ts';

describe.each(['Chromium', 'Firefox'])('in %s', (browser) => {
  const open = useBrowser(browser);

  test('from a repository with no loop: set a goal, watch it be met, read the diff and approve', async () => {
    const repo = makeRepo(BROKEN_SUM);
    const { page, see, fill, press, tab, follow } = await open((await serve(repo)).url);
    await see('Set a first goal');
    await fill('Goal', 'Make sum add');
    await fill('Definition of Done', 'node --test');
    await fill('Name', 'a/b');
    await fill('Command', `OUT='${repo.outside}'; ${waitFor('go')}; ${FIX_SUM}`);
    await press('Start');
    await see('is a path');
    await fill('Name', 'x');
    await press('Start');
    await see('Cycle 1', 'Now');
    await see('adds', 'In progress');
    await page.getByLabel('Definition of Done').getByText('node --test').click();
    await see('-1 == 5', 'Definition of Done');
    release(repo, 'go');
    await see('Goal met', 'State');
    await page.getByRole('img', { name: 'Failing tests: from 1 to 0 by cycle 1' }).waitFor();
    await see('kept', 'Latest cycles');
    await tab('Review');
    await see('1 of 1 pass', 'Definition of Done');
    await follow('All changes');
    await see('a + b', 'Diff');
    await follow('Card 1');
    await see('Proof', 'Evidence');
    await press('Approve');
    await see('Nothing waits for your review');
    expect((await repo.json('status')).cards).toMatchObject({ review: 0, done: 1 });
    await see('in a private copy');
    expect([repo.git('branch', '--show-current'), repo.read('sum.js')]).toEqual(['main', BROKEN_SUM['sum.js']]);
  });
});
