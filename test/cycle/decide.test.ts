import { expect, test } from 'vitest';
import { COMMITTED } from '../../src/cards/kinds.ts';
import { decide } from '../../src/cycle/decide.ts';
import { criterionFingerprint } from '../../src/loop/dod.ts';
import { emptyState } from '../../src/state/state.ts';

const NOW = 1_000_000;
const RED = { command: 'npm test', passed: false, output: '', durationMs: 0 };
const GREEN = { ...RED, passed: true };
const DRAINED = { ...RED, command: 'goal-loop board drained' };
const RECORD = { attempts: 0, commits: [], doubts: [], rejected: [] };
const RUN = {
  driver: { kind: 'chat' },
  overrides: {},
  startedAt: NOW,
  cycles: 0,
  costUsd: 0,
  cyclesWithoutKeptStep: 0,
};

const card = (id, more = {}) => ({
  id,
  title: `Card ${id}`,
  body: '',
  status: 'todo',
  tags: [],
  depends_on: [],
  ...more,
});
const criterionCard = (more) => card(9, { tags: ['source:criterion', `fp:${criterionFingerprint(RED)}`], ...more });
const working = (id) => ({ open: { 1: { cycle: 1, worker: 2, cards: [id] } } });
const run = (overrides, more) => ({ run: { ...RUN, overrides, ...more } });
const takes = (id) => ({ kind: 'card', card: { id } });
const makes = (fingerprint) => ({ move: { fields: { tags: ['source:criterion', `fp:${fingerprint}`] } } });
const BUSY = { kind: 'wait', why: 'busy' };
const CONFIRMED = { criteria: [GREEN], confirmation: {} };
const RED_ON_COMMIT = { criteria: [GREEN], confirmation: { fault: { finding: { body: '', fingerprint: COMMITTED } } } };
const commitCard = (more) => card(8, { tags: ['source:criterion', `fp:${COMMITTED}`], ...more });
const BLOCKED = [criterionCard({ blocked: true })];

// biome-ignore format: a table
const TABLE = [
  ['no criteria', {}, { criteria: [] }, { kind: 'propose' }],
  ['a guessed DoD that is green before any work', { inferred: true }, { criteria: [GREEN] }, { kind: 'propose' }],
  ['no criteria, and paused', { paused: 'person' }, { criteria: [] }, { kind: 'wait', why: 'paused' }],
  ['no criteria, and another worker is asking', working(), { criteria: [] }, BUSY],

  ['all green', {}, { ...CONFIRMED, cards: [card(1)] }, { kind: 'finish' }],
  ['all green, past a bound', run({ maxCycles: 1 }, { cycles: 1 }), CONFIRMED, { kind: 'finish' }],
  ['all green, and not yet run on the commit', {}, { criteria: [GREEN] }, { kind: 'finish' }],
  ['red on the commit', {}, RED_ON_COMMIT, makes(COMMITTED)],
  ['red on the commit, with its card', {}, { ...RED_ON_COMMIT, cards: [commitCard()] }, takes(8)],
  ['red on the commit, past a bound', run({ maxCycles: 1 }, { cycles: 1 }), { ...RED_ON_COMMIT, cards: [commitCard()] }, { kind: 'stop' }],
  ['red on the commit, and its card is blocked', {}, { ...RED_ON_COMMIT, cards: [commitCard({ blocked: true })] }, { kind: 'finish' }],
  ['red on the commit again', { cards: { 8: { ...RECORD, handOff: { proven: true } } } }, { ...RED_ON_COMMIT, cards: [commitCard({ status: 'review' })] }, { move: { kind: 'reopen' } }],
  ['all green, with a merge to resolve', { merging: { card: 2 } }, { ...CONFIRMED, cards: [card(1), card(2)] }, takes(2)],
  ['all green, with a step under way', working(1), { criteria: [GREEN] }, BUSY],
  ['all green, with a card sent back', { cards: { 2: { ...RECORD, sentBack: { note: '' } } } }, { criteria: [GREEN], cards: [card(1), card(2)] }, takes(2)],

  ['the cycle limit', run({ maxCycles: 2 }, { cycles: 2 }), { cards: [card(1)] }, { kind: 'stop', reason: 'max_cycles' }],
  ['the cost limit', run({ maxCost: 1 }, { costUsd: 1 }), { cards: [card(1)] }, { kind: 'stop', reason: 'max_cost' }],
  ['the time limit', run({ maxRuntimeMs: 10 }, { startedAt: NOW - 10 }), { cards: [card(1)] }, { kind: 'stop', reason: 'max_runtime' }],
  ['the breaker', run({ breaker: 2 }, { cyclesWithoutKeptStep: 2 }), { cards: [card(1)] }, { kind: 'stop', reason: 'breaker' }],
  ['a bound, with a step under way', { ...run({ maxCycles: 1 }), ...working(1) }, { cards: [card(1), card(2)] }, BUSY],
  ['the interval', run({ intervalMs: 50 }, { lastFinishedAt: NOW - 10 }), { cards: [card(1)] }, { why: 'interval', until: NOW + 40 }],

  ['the first card in pick order', {}, { cards: [card(2), card(1)] }, takes(2)],
  ['the card in hand', {}, { cards: [card(1), card(2, { status: 'in-progress', claimed_by: 'loop-x' })], claims: { 2: 'own' } }, takes(2)],
  ['todo before backlog', {}, { cards: [card(1, { status: 'backlog' }), card(2)] }, takes(2)],
  ['a blocked card', {}, { cards: [card(1, { blocked: true }), card(2)] }, takes(2)],
  ['a card that waits for another', {}, { cards: [card(1, { depends_on: [2] }), card(2)] }, takes(2)],
  ['a card that someone else has claimed', {}, { cards: [card(1), card(2)], claims: { 1: 'outside' } }, takes(2)],
  ['a card that a person put in progress', {}, { cards: [card(1, { status: 'in-progress' }), card(2)] }, takes(2)],
  ["a card in another worker's file", working(1), { cards: [card(1, { body: 'a.js' }), card(2, { body: 'a.js' }), card(3)] }, takes(3)],

  ['a red criterion with no card', {}, {}, makes(criterionFingerprint(RED))],
  ['a red criterion, and only a marker', {}, { cards: [card(1, { status: 'backlog', tags: ['source:todo', 'fp:1'] })] }, makes(criterionFingerprint(RED))],
  ['a red criterion with its card', {}, { cards: [criterionCard()] }, takes(9)],
  ['a criterion that is red again', { cards: { 9: { ...RECORD, handOff: {} } } }, { cards: [criterionCard({ status: 'review' })] }, { move: { kind: 'reopen' } }],
  ['a red criterion, while others have all the cards', working(1), { cards: [card(1)] }, BUSY],

  ['no card can be worked on', {}, { cards: BLOCKED }, { kind: 'brainstorm' }],
  ['only the board is not drained', {}, { criteria: [DRAINED], cards: [card(1, { blocked: true })] }, { kind: 'brainstorm' }],
  ['the last card has just moved', {}, { criteria: [DRAINED], boardChanged: true }, { kind: 'look-again' }],
  ['only a discovery command fails', { sourceProblem: 'Sign in.' }, { criteria: [DRAINED] }, { kind: 'stuck' }],
  ['the agent found no new angle', { brainstormFailed: true }, { cards: BLOCKED }, { kind: 'stuck' }],
  ['patience is spent', { callsWithoutProgress: 99 }, { cards: [card(1)] }, { kind: 'stuck' }],
  ['a hold that is not over', { wait: { kind: 'hold', until: NOW + 1 } }, { cards: [card(1)] }, { kind: 'wait', why: 'hold' }],
  ['a hold whose time is up', { callsWithoutProgress: 99, wait: { kind: 'hold', until: NOW } }, { cards: [card(1)] }, takes(1)],
];

test.each(TABLE)('%s', (_name, stateFields, assessmentFields, action) => {
  const state = { ...emptyState(), ...stateFields };
  const assessment = {
    ...{ worker: 1, cards: [], claims: {}, findings: [], criteria: [RED], boardChanged: false },
    ...assessmentFields,
  };
  const given = structuredClone([state, assessment]);
  expect(decide(state, assessment, NOW)).toMatchObject(action);
  expect([state, assessment]).toEqual(given);
});
