import { expect, test } from 'vitest';
import { release, serve, waitFor } from '../server/serve.ts';
import { makeLoop, says, steps } from '../support/loop.ts';
import { until } from '../support/repo.ts';
import { PHONE, useBrowser } from './browser.ts';

const DONE = ['--dod', 'test -f done'];
const open = useBrowser();

async function loopWith(script, flags = DONE, files = { 'a.txt': '1' }) {
  const repo = await makeLoop(files, flags);
  repo.set(`agent: {command: ${JSON.stringify(repo.agent(script)[1])}}`);
  return { repo, ...(await serve(repo)) };
}

test('Start goes on in the private copy, shows the warnings, and can take a limit away', async () => {
  const { repo, url } = await loopWith(steps('touch one', `${waitFor('go')}; touch two`, 'touch done'));
  await repo.cli('run', '--max-cycles', '1');
  repo.set('max_cycles: 1\nmax_cost: 0.01\nmode: copilot');
  repo.write({ 'a.txt': 'mine' });
  const { page, see, press, fill, shot } = await open(url);
  await see('in a private copy');
  await press('Start');
  expect(await page.getByLabel('Cycles, at most').inputValue()).toBe('1');
  await shot('start');
  await fill('Cycles, at most', '');
  await page.getByLabel('Wait for me').uncheck();
  await press('Start');
  await see('Your command reports no cost, so a limit in dollars cannot stop it', 'Needs you');
  await see('starts without your uncommitted changes in a.txt', 'Needs you');
  expect(await page.getByText('$0.01').count()).toBe(0);
  release(repo, 'go');
  await see('Goal met', 'State');
  expect([repo.git('show', 'goal-loop/x:a.txt'), repo.read('a.txt')]).toEqual(['1', 'mine']);
});

test('"Go on now" ends an interval and an agent\'s wait, and a check shows its progress', async () => {
  const flags = ['--dod', 'test -f done && until [ -f ~/go ]; do sleep 0.1; done'];
  const { repo, url, post, loop } = await loopWith(
    steps('touch one', says({ status: 'waiting', wait_secs: 3000 }), 'touch done'),
    flags,
  );
  await post('/api/loops/x/start', { interval_secs: 3000 });
  const { see, press } = await open(url);
  for (const why of ['interval', 'agent']) {
    await loop(({ reason }) => reason === why);
    await press('Go on now');
  }
  await see(/checking test -f done.*\(\d+s/, 'Now');
  expect(repo.calls()).toBe(3);
});

test('a proposed plan is changed, accepted and followed, and the reviewer is heard', async () => {
  const cards = [
    { title: 'Parse the file', key: 'parse', body: 'Read each line.', verify: 'test -f 1' },
    { title: 'Print the table', after: ['parse'] },
  ];
  const script = steps(
    says({ criteria: ['cat tpyo'], cards }),
    says({ criteria: ['test -f 2'], cards }),
    'touch 1',
    `${waitFor('go')}; touch 2`,
    waitFor('never'),
  );
  const { repo, url } = await loopWith(script, []);
  repo.write({
    '../review.sh': `echo '{"findings": [{"title": "The header is missing", "body": "The goal asks for one."}]}'`,
  });
  repo.set(`reviewer: {agent: {command: sh ${repo.outside}/review.sh}}`);
  await repo.cli('run');
  const { see, press, fill, shot } = await open(url);
  await see('Waits for you', 'State');
  for (const text of ['Read each line.', 'after parse', 'No such file']) await see(text, "The agent's proposal");
  await shot('proposal');
  await press('Change…');
  await fill('What should change?', 'That is a typo');
  await press('Ask again');
  await see('test -f 2', "The agent's proposal");
  expect(repo.brief(2)).toContain('That is a typo');
  await press('Accept…');
  await press('Accept and start');
  for (const text of ['1 of 2 finished', 'after #1', 'in progress']) await see(text, 'Plan');
  release(repo, 'go');
  await see('The goal asks for one.', 'The reviewer');
  await shot('plan');
});

test('a loop is edited, merged with its starting branch and archived, and its goal cannot be set twice', async () => {
  const { repo, url } = await loopWith('touch done');
  repo.set('max_cycles: 7');
  await repo.cli('run');
  const { page, see, press, fill } = await open(url, '#/+');
  await fill('Goal', 'Get the checks green');
  await fill('Name', 'x');
  await fill('Command', 'true');
  await fill('Cycles, at most', '2');
  await press('Save, and start later');
  await page.getByRole('alert').waitFor();
  expect(await page.getByRole('alert').textContent()).not.toContain('--');
  expect(repo.read('.goal-loop/x/LOOP.md')).toContain('max_cycles: 7');
  await page.goto(`${url}#/x`);
  await press('Edit');
  await fill('Goal', 'Have both files');
  await fill('Criteria', 'test -f done -a -f theirs');
  await fill('Cycles, at most', '');
  await press('Save');
  await see('test -f done -a -f theirs', 'Definition of Done');
  expect(repo.read('.goal-loop/x/LOOP.md')).not.toMatch(/^max_cycles|`test -f done`/m);
  expect(repo.read('.goal-loop/x/GOAL.md')).toContain('Have both files');
  repo.write({ theirs: '' });
  repo.git('add', 'theirs');
  repo.git('commit', '-qm', 'Add theirs');
  await press('Merge it in');
  await see('Merged main, and the Definition of Done passes');
  await press('Archive');
  await press('Archive');
  await see('git merge goal-loop/x');
  await see('Set a first goal');
});

test('a score is shown with its interval', async () => {
  const flags = ['--score', 'cat n', '--better', 'lower', '--score-goal', '20%'];
  const { repo, url } = await loopWith('echo 50 > n', flags, { n: '100\n' });
  await repo.cli('run');
  await (await open(url)).see(/A gain of 50% \(50% to 50%\)/, 'Score');
});

test('on a phone, a stuck loop says why at the top, and Stop is in reach', async () => {
  const { repo, url, post, loop } = await loopWith('true');
  repo.set('patience: 1');
  await post('/api/loops/x/start');
  await loop(({ reason }) => reason === 'hold');
  const { page, shot } = await open(url, '', PHONE);
  for (const part of [
    page.getByRole('button', { name: 'Stop' }),
    page.getByLabel('Needs you').getByText('test -f done').first(),
  ]) {
    const { x, y, width } = await part.boundingBox();
    expect([x + width <= 360, y < 700]).toEqual([true, true]);
  }
  await shot('stuck-phone');
});

test('a server that hangs is not shown as live', async () => {
  const { url, child } = await loopWith('true');
  const { page, see } = await open(url);
  await see('Live');
  child.kill('SIGSTOP');
  await see('Offline').finally(() => child.kill('SIGCONT'));
  await until(() => page.getByText('Live').isVisible());
});
