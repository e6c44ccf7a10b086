import { expect, test } from 'vitest';
import { loopOnGitHub, passes } from '../forge/support.ts';
import { serve } from '../server/serve.ts';
import { useBrowser } from './browser.ts';

const open = useBrowser();

test('the button opens a pull request, whose checks are pending until they pass', async () => {
  const loop = await loopOnGitHub();
  loop.set('agent: {command: touch done}');
  await loop.cli('run');
  loop.hub.checks = () => [{ name: 'test', result: 'QUEUED' }];
  const { page, see, press } = await open((await serve(loop)).url);
  await press('Pull request');
  await press('Start');
  await see('Waiting for CI / test', 'Now');
  await page.getByLabel('Definition of Done').getByRole('img', { name: 'pending' }).waitFor();
  expect(await page.getByRole('link', { name: 'Draft pull request 1' }).getAttribute('href')).toBe(
    'https://github.com/acme/app/pull/1',
  );
  loop.hub.checks = () => [passes()];
  await see('Goal met', 'State');
  await see('It is ready for review', 'Now');
});
