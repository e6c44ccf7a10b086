import { expect, test } from 'vitest';
import { says, steps } from '../support/loop.ts';
import { loopOnGitHub, passes, printed } from './support.ts';

const WORKFLOW = { '.github/workflows/ci.yml': 'name: CI\non:\n  pull_request:\n    branches: [main]\n' };

test('a repository with no checks ends ready, while a slow one is waited for with no agent, until a limit or STOP', async () => {
  const none = await loopOnGitHub({ files: { '.github/workflows/release.yml': 'on: {push: {tags: [v*]}}\n' } });
  none.hub.checks = () => [];
  expect(await none.runPr('touch done')).toMatchObject({ code: 0, output: expect.stringContaining('runs no checks') });

  const slow = await loopOnGitHub({ files: WORKFLOW });
  slow.hub.checks = () => [];
  const run = slow.startPr('touch done');
  await printed(run, 'See why they do not start');
  expect(await slow.status()).toMatchObject({
    state: 'waiting',
    reason: 'pull_request',
    met: false,
    met_here: true,
    dod: [{ passed: true }, { pending: true }],
  });
  slow.hub.checks = ({ isBase }) => (isBase ? [] : [{ name: 'test', result: 'CANCELLED' }]);
  await printed(run, 'Cancelled');
  await slow.cli('stop');
  expect((await run.result).code).toBe(3);
  expect((await slow.runPr('exit 1', '--max-runtime', '3s')).code).toBe(4);
  expect(slow.calls()).toBe(1);
});

test('checks that are skipped on a draft are waited for once it is marked ready', async () => {
  const loop = await loopOnGitHub({ grace: '20s' });
  const skipped = { name: 'test (matrix)', result: 'SKIPPED' };
  let rerun = [];
  loop.hub.checks = ({ isBase }) => (isBase ? [] : [skipped, ...rerun]);
  const run = loop.startPr('touch done');
  await printed(run, 'Skipped on the draft, and not run since');
  expect(loop.hub.requests).toMatchObject([{ isDraft: false }]);
  rerun = [{ ...passes('test (1)'), run: 2 }];
  expect((await run.result).code).toBe(0);
});

test("a failure that the base has too is named, and is no card; another service's failure has its words and its link", async () => {
  const loop = await loopOnGitHub();
  const coverage = (isGood) => ({
    name: 'coverage',
    isStatus: true,
    result: isGood ? 'SUCCESS' : 'FAILURE',
    summary: 'Fell to 61%',
  });
  loop.hub.checks = ({ isBase, has }) => [{ name: 'audit', result: 'FAILURE' }, coverage(isBase || has('covered'))];
  const { code, output } = await loop.runPr(steps('touch done', 'touch covered'));
  expect([code, loop.calls()], output).toEqual([0, 2]);
  expect(loop.brief(2)).toMatch(/`coverage`, at `https:\/\/ci\.example\/1`[\s\S]*Fell to 61%/);
  expect(loop.brief(2)).not.toContain('audit');
  expect(loop.hub.requests[0].body).toContain('fails on its base too: `CI / audit`');
});

test('a failure that the agent does not mend leaves a draft and exit 6, and its doubt goes once the check passes', async () => {
  const loop = await loopOnGitHub();
  loop.set('card_attempts: 2');
  loop.hub.checks = ({ isBase }) => [isBase ? passes() : { name: 'test', result: 'TIMED_OUT' }];
  const { code, output } = await loop.runPr(`echo $CALL >> done; ${says({ summary: 'Try again' })}`);
  expect([code, loop.calls(), loop.hub.requests[0].isDraft], output).toEqual([6, 3, true]);
  expect(loop.hub.requests[0].body).toContain('checks still fail');
  loop.hub.checks = () => [passes()];
  expect([(await loop.runPr('exit 1')).code, loop.hub.requests[0].isDraft]).toEqual([0, false]);
});

test('a comment made here while the checks run is worked on at once, and a required check that comes late is waited for', async () => {
  const loop = await loopOnGitHub();
  loop.hub.required = ['late'];
  loop.hub.checks = ({ has }) => (has('asked') ? [passes(), passes('late')] : [passes()]);
  const run = loop.startPr(steps('touch done', 'touch asked'));
  await printed(run, 'Not reported yet: `late`');
  await loop.cli('review', 'comment', 'a.txt:1', '--note', 'One more file');
  expect([(await run.result).code, loop.pushed(), loop.calls()]).toEqual([0, loop.tip(), 2]);
});

test('a check that the base fails too is a card for as long as it has an error of its own', async () => {
  const loop = await loopOnGitHub();
  loop.hub.checks = ({ isBase, has }) => {
    const own = isBase || has('mended') ? '' : '\nFAILED test_new';
    return [{ name: 'test', result: 'FAILURE', log: `FAILED test_old in ${isBase ? 12 : 3.5} ms${own}` }];
  };
  const { code, output } = await loop.runPr(steps('touch done', 'touch mended'));
  expect([code, loop.calls()], output).toEqual([0, 2]);
  expect(loop.brief(2)).toContain('FAILED test_new');
});
