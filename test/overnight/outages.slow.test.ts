import { describe, expect, test } from 'vitest';
import { steps } from '../support/loop.ts';
import { until } from '../support/repo.ts';
import { answers, hitsLimit, replays, withClaude } from './support/fake-claude.ts';
import { nightLoop } from './support/night.ts';

const fails = (capture) => `${replays(capture)}\nexit 1`;
const FINISHES = `touch done\n${answers('Done.')}`;
const waitsOf = async (loop) => (await loop.events()).filter(({ type }) => type === 'wait');
const secondsOf = ({ at, until }) => Math.ceil((Date.parse(until) - Date.parse(at)) / 1000);

/** `continue` cuts a wait short, so that no test sits one out. */
async function skipWaits(loop, count) {
  for (let wait = 1; wait <= count; wait++) {
    await loop.recorded('waiting', wait);
    await loop.cli('continue');
  }
}

test('"rate limit", "429" and "502" in a reply and a tool\'s output cause no wait', async () => {
  const loop = await nightLoop();
  const words = 'API Error: 429 rate limit exceeded, 502 overloaded, usage limit reached';
  const stream = replays('success', (event) => {
    if (event.type === 'user') event.message.content[0].content = words;
    if (event.type === 'result') event.result = words;
  });
  expect((await loop.cli(...withClaude(loop, `touch done; echo '${words}' >&2\n${stream}`))).code).toBe(0);
  expect([await loop.outcomes(), await waitsOf(loop)]).toEqual([['kept'], []]);
});

test('a usage limit is waited out, shown, and spends no attempt', async () => {
  const loop = await nightLoop({ cards: 2, settings: 'card_attempts: 1' });
  const runner = loop.start([...withClaude(loop, steps(hitsLimit(3), FINISHES)), '--max-cycles', '1']);
  await loop.recorded('waiting');
  expect((await runner.result).code).toBe(0);
  const [wait] = await waitsOf(loop);
  expect(wait).toMatchObject({ why: 'limit', message: expect.stringContaining('5-hour limit') });
  const events = await loop.events();
  expect(events.findLast(({ type }) => type === 'open').at >= wait.until).toBe(true);
  expect(await loop.cycles()).toMatchObject([{ cycle: 1, card: 1, outcome: 'kept' }]);
});

describe('a usage limit', () => {
  test('is shown by status, and keeps the work and the conversation that it cut off', async () => {
    const loop = await nightLoop();
    const runner = loop.start(withClaude(loop, steps(`touch half\n${hitsLimit(3600)}`, FINISHES)));
    const status = await until(async () => ((now) => now.reason === 'limit' && now)(await loop.status()));
    expect(status.state).toBe('waiting');
    expect(Date.parse(status.until)).toBeGreaterThan(Date.now() + 3_000_000);
    await loop.cli('continue');
    expect((await runner.result).code).toBe(0);
    expect(loop.out('args-2')).toContain('--resume 61da35f0');
    expect((await loop.cycles()).at(-1).files).toEqual(['done', 'half']);
  });

  test('moves to the fallback', async () => {
    const loop = await nightLoop({ settings: 'fallback: {command: touch done}' });
    const { code, output } = await loop.cli(...withClaude(loop, hitsLimit(3600)));
    expect([code, loop.calls(), await waitsOf(loop)]).toEqual([0, 1, []]);
    expect(output).toContain('Going on with');
  });

  test('is waited out where the fallback does not work', async () => {
    const loop = await nightLoop({ settings: 'fallback: {command: no-such-agent}' });
    const runner = loop.start(withClaude(loop, steps(hitsLimit(3600), FINISHES)));
    await skipWaits(loop, 1);
    expect((await runner.result).code).toBe(0);
    expect(await waitsOf(loop)).toMatchObject([{ why: 'limit', message: expect.stringContaining('fallback failed') }]);
  });
});

test('overload backs off for longer each time, and uses up none of the tries that the network has', async () => {
  const loop = await nightLoop();
  const script = steps(fails('overload'), fails('500'), fails('overload'), fails('refused'), FINISHES);
  const runner = loop.start(withClaude(loop, script));
  await skipWaits(loop, 4);
  expect((await runner.result).code).toBe(0);
  expect((await waitsOf(loop)).map(secondsOf)).toEqual([2, 4, 8, 2]);
  expect(await loop.outcomes()).toEqual(['kept']);
});

test.each([
  ['refused', 3, 'Check the network'],
  ['401', 3, 'claude auth login'],
  ['billing', 0, 'Add credit'],
])('the fault %s ends as infra after %i more tries, with the fix', async (capture, retries, fix) => {
  const loop = await nightLoop({ cards: 1 });
  const runner = loop.start(withClaude(loop, fails(capture)));
  await skipWaits(loop, retries);
  const { code, output } = await runner.result;
  expect([code, loop.calls()]).toEqual([5, retries + 1]);
  expect(output).toContain(fix);
  expect(await loop.status()).toMatchObject({ reason: 'infra', cycles: 0, cards: { todo: 1 } });
});

test('an agent CLI that vanishes ends the run as infra, with the way to install it', async () => {
  const loop = await nightLoop();
  const command = withClaude(loop, `touch part; rm "$OUT/bin/claude"\n${answers('Done.')}`);
  const { code, output } = await loop.cli(...command);
  expect([code, await loop.outcomes()]).toEqual([5, ['kept']]);
  expect(output).toContain('npm install');
  expect((await loop.cli(...command)).code).toBe(5);
});

test('denied permissions are named', async () => {
  const loop = await nightLoop();
  const { output } = await loop.cli(...withClaude(loop, replays('permission-denied')), '--max-cycles', '1');
  for (const text of [output, loop.read('.goal-loop/x/attempts/001.md')])
    expect(text).toContain('claude was denied permission for: Bash');
});

test('a hung agent hits its timeout: its step is judged, and does not finish its card', async () => {
  const loop = await nightLoop({ cards: 1 });
  await loop.run('[ $CALL = 2 ] || touch half; sleep 600', '--cycle-timeout', '1s', '--max-cycles', '2');
  expect(await loop.cycles()).toMatchObject([
    { outcome: 'kept', card: 1, notes: ['The agent did not finish within 1s. Its step was judged as it stood.'] },
    { outcome: 'error', card: 1, reason: 'The agent did not finish within 1s.' },
  ]);
  expect([loop.commits(), await loop.processesLeft()]).toEqual([1, []]);
});
