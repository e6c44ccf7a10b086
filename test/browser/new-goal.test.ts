import { expect, test } from 'vitest';
import { serve } from '../server/serve.ts';
import { makeLoop, says, steps } from '../support/loop.ts';
import { makeRepo } from '../support/repo.ts';
import { useBrowser } from './browser.ts';

const open = useBrowser();
const PRD = `# Notes

A **small** app, in __init__.py. See [the wiki](https://example.com).

## User stories

### US-001: Add a note
As a user I can add a note.

### US-002: Search the notes
As a user I can search.
`;

test('a pasted PRD gives a card for each story, outlasts Back, and its workers are remembered', async () => {
  const repo = makeRepo({ 'a.txt': '' });
  const { page, see, fill, press } = await open((await serve(repo)).url);
  await fill('Goal', PRD);
  await fill('Command', 'true');
  await fill('Agents at once', '3');
  await page.evaluate(() => location.assign('#/elsewhere'));
  await see('There is no loop named elsewhere');
  await page.goBack();
  expect(await page.getByLabel('Goal', { exact: true }).inputValue()).toBe(PRD);
  await press('Save, and start later');
  for (const text of ['US-001', 'Add a note', 'US-002']) await see(text, 'Plan');
  await see('1 not run yet', 'Definition of Done');
  expect(await page.getByText('0 of 1').count()).toBe(0);
  await press('The whole goal');
  expect(await page.locator('.goal .prose').innerText()).toMatch(
    /^Notes\s+A small app, in __init__\.py\. See \[the wiki\]\(https:\/\/example\.com\)\.\s+User stories/,
  );
  await page.reload();
  await press('Start');
  expect(await page.getByLabel('Agents at once').inputValue()).toBe('3');
});

test('a plan is chosen from the repository, and a goal takes a score', async () => {
  const repo = makeRepo({ 'docs/PRD.md': PRD, 'README.md': '', n: '100\n' });
  const { page, see, fill, press, follow, shot } = await open((await serve(repo)).url);
  await page.locator('datalist option[value="docs/PRD.md"]:first-child').waitFor({ state: 'attached' });
  await fill('Command', 'true');
  await fill('Plan in the repository', '../elsewhere.md');
  await press('Save, and start later');
  await see('is outside the repository');
  await fill('Plan in the repository', 'docs/PRD.md');
  await press('Save, and start later');
  await see('Search the notes', 'Plan');
  await follow('New goal');
  await fill('Goal', 'Make it smaller');
  await fill('Score', 'cat n');
  await fill('Enough is', '20%');
  await fill('Command', 'echo 50 > n');
  await shot('new-goal');
  await press('Start');
  await see('A gain of 50%', 'Score');
});

test('after a suggestion, or a new goal, the old proposal is not offered, and another can be asked for', async () => {
  const repo = await makeLoop({}, ['--goal', 'Add a list']);
  const proposals = ['one', 'two', 'three'].map((name) => says({ criteria: [`test -f ${name}`] }));
  repo.set(`agent: {command: ${JSON.stringify(repo.agent(steps(...proposals))[1])}}`);
  await repo.cli('run');
  const { page, see, fill, press } = await open((await serve(repo)).url);
  async function askAgain(why, next) {
    await see(why, 'Needs you');
    expect(await page.getByText('proposal waits').count()).toBe(0);
    expect(await page.getByLabel("The agent's proposal").count()).toBe(0);
    await press('Ask for another…');
    await press('Start');
    await see(next, "The agent's proposal");
  }
  await see('test -f one', "The agent's proposal");
  await press('Suggest');
  await fill('What should the agent know?', 'Sort it');
  await press('Send');
  await askAgain('You have made a suggestion', 'test -f two');
  await press('Edit');
  await fill('Goal', 'Add a table');
  await press('Save');
  await askAgain('The goal has changed', 'test -f three');
  expect(repo.brief(3)).toContain('Add a table');
});
