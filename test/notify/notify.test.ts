import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { describe, expect, onTestFinished, test } from 'vitest';
import { notify } from '../../src/app/notify/notify.ts';
import { standIns } from './stand-ins.ts';

const message = '-x "a" \'b\' `touch canary` $(touch canary) <i> \\n';
const milestone = { kind: 'blocked', project: 'app', message };
const TITLE = 'goal-loop app: a card is blocked';
const TOKEN = `ghp_${'a1'.repeat(18)}`;

async function webhook(answer = (response) => response.writeHead(204).end()) {
  const received = [];
  const server = createServer(async (request, response) => {
    received.push({ method: request.method, type: request.headers['content-type'], body: await json(request) });
    answer(response);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}/hidden-path`, received };
}

describe('the desktop', () => {
  test('is told by default, with the text as an argument', async () => {
    const { dir, args } = standIns({ 'notify-send': '' }, { DISPLAY: ':stand-in' });
    expect(await notify(undefined, milestone, dir)).toEqual([]);
    const body = '-x "a" \'b\' `touch canary` $(touch canary) &lt;i&gt; \\\\n';
    expect(args('notify-send')).toEqual(['--app-name=goal-loop', '--', TITLE, body]);
  });

  test('of a Mac gets the text outside the script', async () => {
    const { dir, args } = standIns({ osascript: '' });
    await notify(undefined, milestone, dir);
    expect(args('osascript').slice(-2)).toEqual([TITLE, message]);
    expect(args('osascript').slice(0, -2).join()).not.toContain('canary');
  });

  test('is missed only where it was asked for', async () => {
    const { dir, args } = standIns({ 'notify-send': '' });
    expect(await notify(undefined, milestone, dir)).toEqual([]);
    expect(await notify({ desktop: true }, milestone, dir)).toEqual([expect.stringContaining('no desktop session')]);
    expect(args('notify-send')).toBeUndefined();
  });

  test.each([{ desktop: false }, { command: 'true' }])('is left alone with %j', async (settings) => {
    const { dir, args } = standIns({ 'notify-send': '' }, { DISPLAY: ':stand-in' });
    await notify(settings, milestone, dir);
    expect(args('notify-send')).toBeUndefined();
  });
});

test('a command gets the text on stdin and in variables, with secrets masked', async () => {
  const { dir, read } = standIns({ touch: '' });
  const command = 'cat > in; printf %s "$GOAL_LOOP_EVENT|$GOAL_LOOP_PROJECT|$GOAL_LOOP_MESSAGE" > variables';
  expect(await notify({ command }, { ...milestone, message: `${message}\0 ${TOKEN}` }, dir)).toEqual([]);
  expect(read('in')).toBe(`${TITLE}\n${message} [masked]\n`);
  expect(read('variables')).toBe(`blocked|app|${message} [masked]`);
  expect(read('touch.args')).toBeUndefined();
});

describe('a webhook', () => {
  test("gets one body within Slack's and Discord's limits that pings nobody", async () => {
    const { url, received } = await webhook();
    const loud = `@everyone @here <!channel> <@U1> ${TOKEN} ${'😀'.repeat(5000)}`;
    expect(await notify({ webhook: url }, { ...milestone, message: loud }, '.')).toEqual([]);
    expect(received).toMatchObject([
      { method: 'POST', type: 'application/json', body: { allowed_mentions: { parse: [] } } },
    ]);
    const { text, content } = received[0].body;
    expect(content.length).toBeLessThanOrEqual(2000);
    expect(text).not.toContain('<');
    for (const words of [text, content]) {
      expect(words).toMatch(/^goal-loop app.*\[masked\]/s);
      expect(words).not.toMatch(/@everyone|@here/);
    }
  });

  test('may have its URL in a variable', async () => {
    const { url, received } = await webhook();
    const { dir } = standIns({}, { HOOK: url, UNSET: undefined, WRONG: 'hidden-path' });
    expect(await notify({ webhook: '$HOOK' }, milestone, dir)).toEqual([]);
    expect(received).toHaveLength(1);
    expect(await notify({ webhook: '$UNSET' }, milestone, dir)).toEqual([expect.stringContaining('$UNSET is not set')]);
    expect(await notify({ webhook: '$WRONG' }, milestone, dir)).toEqual([expect.stringContaining('$WRONG is not an')]);
  });

  test.each([
    ['refuses', (response) => response.writeHead(404).end(), '404'],
    ['redirects', (response) => response.writeHead(307, { location: '/other' }).end(), '307'],
    ['hangs up', (response) => response.destroy(), 'SOCKET'],
    ['never answers', () => {}, 'no answer'],
  ])('that %s is a problem that does not repeat the URL', async (_, answer, reason) => {
    const { url, received } = await webhook(answer);
    const problems = await notify({ webhook: url }, milestone, '.');
    expect(problems).toEqual([expect.stringContaining(reason)]);
    expect(problems[0]).not.toContain('hidden-path');
    expect(received).toHaveLength(1);
  });
});

test('a channel that fails does not stop another', async () => {
  const { url, received } = await webhook();
  const problems = await notify({ command: `echo ${TOKEN} refused >&2; exit 3`, webhook: url }, milestone, '.');
  expect(problems).toEqual(['The command notification failed: exit code 3. [masked] refused']);
  expect(received).toHaveLength(1);
});
