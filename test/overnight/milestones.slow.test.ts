import { readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { says, steps } from '../support/loop.ts';
import { until } from '../support/repo.ts';
import { answers, hitsLimit, withClaude } from './support/fake-claude.ts';
import { nightLoop } from './support/night.ts';

const NOTIFY = `notify: {command: 'echo "$GOAL_LOOP_EVENT: $GOAL_LOOP_MESSAGE" >> "$OUT/told"'}`;
const told = (loop) => loop.out('told').match(/^\w+(?=: )/gm) ?? [];

test('a blocked card and the end are notified, and nothing in between', async () => {
  const loop = await nightLoop({ cards: 3, settings: NOTIFY });
  await loop.run(steps(says({ status: 'blocked', summary: 'No database' }), 'touch part', 'touch done'));
  expect(told(loop)).toEqual(['blocked', 'end']);
  expect(loop.out('told')).toMatch(/No database[\s\S]*2 cards wait in review/);
});

test.each([[[]], [['--workers', '2']]])('a hold is notified once, and wakes at a suggestion %j', async (flags) => {
  const loop = await nightLoop({ settings: `${NOTIFY}\npatience: 2` });
  const runner = loop.begin('grep -q "Touch it" "$BRIEF" && touch done; true', ...flags);
  await until(() => told(loop).includes('hold'));
  expect([await loop.status(), loop.calls()]).toMatchObject([{ state: 'waiting', reason: 'hold' }, 2]);
  await loop.cli('suggest', 'Touch it');
  expect((await runner.result).code).toBe(0);
  expect(told(loop)).toEqual(['hold', 'end']);
});

test('a long wait is notified once, however often it is tried again', async () => {
  const loop = await nightLoop({ settings: NOTIFY });
  const runner = loop.start(
    withClaude(loop, steps(hitsLimit(3600), hitsLimit(3600), `touch done\n${answers('Done.')}`)),
  );
  for (const wait of [1, 2]) {
    await loop.recorded('waiting', wait);
    await loop.cli('continue');
  }
  await runner.result;
  expect(told(loop)).toEqual(['wait', 'end']);
});

test('a run that ends in a refusal is notified too, and log --follow returns', async () => {
  const loop = await nightLoop({ flags: ['--score', 'false', '--better', 'lower'], settings: NOTIFY });
  expect((await loop.run('true')).code).toBe(2);
  expect(loop.out('told')).toMatch(/^end: The score command/);
  expect((await loop.cli('log', '--follow')).code).toBe(0);
});

test('notifications that fail never affect the loop', async () => {
  const server = createServer((_, response) => response.writeHead(500).end()).listen(0, '127.0.0.1');
  onTestFinished(() => void server.close());
  const { port } = await until(() => server.address());
  const loop = await nightLoop({
    cards: 2,
    settings: `notify: {command: exit 9, webhook: 'http://127.0.0.1:${port}/'}`,
  });
  const { code, stderr } = await loop.run(steps(says({ status: 'blocked' }), 'touch done'));
  expect(code).toBe(0);
  expect(stderr.match(/The (command|webhook) notification failed/g)).toHaveLength(4);
});

test('secrets are masked in all that is written or sent, while a criterion that holds one still runs', async () => {
  const secret = `ghp_${'a1B2'.repeat(9)}`;
  const loop = await nightLoop({
    cards: 2,
    dod: `echo ${secret}; grep -qs ${secret} "$OUT/token"`,
    flags: ['--verify', `test ! -f bad || { echo ${secret}; false; }`],
    settings: NOTIFY,
  });
  const talk = (status) => {
    const [summary, next, tried, learned, title] = Array(5).fill(`Use ${secret}`);
    const report = { status, summary, next, tried, learned, cards: [{ title, body: title }] };
    return `echo ${secret}; echo ${secret} >&2\n${says(report)}`;
  };
  await loop.cli('suggest', `The token is ${secret}`);
  const last = `touch part; echo ${secret} > "$OUT/token"\n${talk('done')}`;
  const started = await loop.run(steps(`touch bad\n${talk('done')}`, talk('blocked'), last), '--detach');
  const followed = await loop.cli('log', '--follow');
  await loop.processesLeft();
  expect((await loop.status()).reason).toBe('dod');

  const files = readdirSync(loop.anchor, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && entry.name !== 'LOOP.md')
    .map(({ parentPath, name }) => [name, readFileSync(join(parentPath, name), 'utf8')]);
  const shown = [
    started.output,
    followed.output,
    loop.out('told'),
    loop.git('log', '--all'),
    (await loop.cli('status')).output,
  ];
  expect([...files, ...shown.entries()].filter(([, text]) => text.includes(secret)).map(([name]) => name)).toEqual([]);
  const masked = files.filter(([, text]) => text.includes('[masked]')).map(([name]) => name);
  expect(masked).toEqual(expect.arrayContaining(['ledger.jsonl', 'runner.log', '001.log', '001.md', 'learnings.md']));
  expect(loop.out('told')).toContain('[masked]');
});
