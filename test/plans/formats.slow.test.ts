import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { drive, says } from '../support/loop.ts';
import { makeRepo, PROJECT_ROOT } from '../support/repo.ts';
import { adds, GREEN, planned } from './support.ts';

const PLANS = join(PROJECT_ROOT, 'test/fixtures/plans');
const PROPOSAL = {
  criteria: ['test -f m1.js'],
  cards: [
    { key: 'c', title: 'C', after: ['a', 'b'] },
    { key: 'a', title: 'A' },
    { key: 'b', title: 'B' },
  ],
};

async function plannedByAgent() {
  const loop = drive(makeRepo(GREEN));
  await loop.cli('scaffold', '--project', 'x', '--goal', 'Add three modules');
  return loop;
}

async function inChat(loop) {
  let reply = await loop.json('next');
  while (reply.state === 'brief' || reply.state === 'confirm') {
    const name = `m${reply.card}`;
    if (reply.card) {
      const check = `require('node:test')('${name} is two', () => require('assert').equal(require('../${name}'), 2));`;
      loop.write({ [`${name}.js`]: 'module.exports = 2;', [`test/${name}.test.js`]: check });
    }
    const report = JSON.stringify(reply.card ? { summary: 'Add a module' } : PROPOSAL);
    reply = await (reply.state === 'confirm' ? loop.json('next', '--yes') : loop.json('done', '--report', report));
  }
  return reply.exit_code;
}

const SCRIPT = `if [ -n "$GOAL_LOOP_CARD" ]; then\n${adds('m$GOAL_LOOP_CARD')}\nelse\n${says(PROPOSAL)}\nfi`;
const headless = (workers) => async (loop) =>
  (await loop.run(SCRIPT, '--yes', '--workers', workers, '--max-cycles', '6')).code;

const PROSE = 'a goal in prose';
// Once the cards are made, the format no longer matters. So two plans serve for the other ways to drive a loop.
const CASES = [
  ...[...readdirSync(PLANS), PROSE].map((name) => [name, 'one worker', headless('1')]),
  ...['taskmaster-tasks.json', PROSE].flatMap((name) => [
    [name, 'three workers', headless('3')],
    [name, 'a chat', inChat],
  ]),
];

test.each(CASES)('%s becomes proven cards, in order, with %s', async (name, _, finish) => {
  const loop = await (name === PROSE ? plannedByAgent() : planned(readFileSync(join(PLANS, name))));
  expect(await finish(loop)).toBe(0);
  const [cards, events] = [await loop.cards(), await loop.events()];
  expect(await loop.json('review')).toMatchObject(
    cards.map(({ id }) => ({ proven: true, tests: [{ name: `m${id} is two` }] })),
  );
  const when = (type, card) => events.findIndex((event) => event.type === type && event.card === card);
  for (const { id, depends_on = [] } of cards)
    for (const needed of depends_on) expect(when('cycle', needed)).toBeLessThan(when('open', id));
});
