import { appendFileSync, copyFileSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Ledger } from '../../src/state/ledger.ts';
import { scratch } from '../support/repo.ts';

const SEEDED = { seed: 20_261_225, numRuns: 60 };
const asJson = (value) => JSON.parse(JSON.stringify(value));

function placeIn(parent) {
  const dir = mkdtempSync(join(parent, 'ledger-'));
  return { file: join(dir, 'ledger.jsonl'), store: join(dir, 'store') };
}

const cycles = fc.array(
  fc.record({
    outcome: fc.constantFrom('kept', 'repair', 'waiting', 'rejected', 'interrupted', 'error', 'unchanged'),
    card: fc.integer({ min: 1, max: 3 }),
    worker: fc.integer({ min: 1, max: 2 }),
    costUsd: fc.integer({ min: 0, max: 9 }),
    reason: fc.string({ unit: 'binary' }),
    repeated: fc.boolean(),
    restart: fc.boolean(),
  }),
  { minLength: 1, maxLength: 12 },
);

/** As a runner writes them, with the parts that a recovery may write twice. Ending a run saves the cache. */
function write(ledger, list) {
  for (const [index, { outcome, card, worker, costUsd, reason, repeated, restart }] of list.entries()) {
    const cycle = index + 1;
    if (!ledger.read().run)
      ledger.append({ type: 'started', driver: { kind: 'chat' }, workspace: 'checkout', overrides: {} });
    ledger.append({
      type: 'opened',
      cycle,
      worker,
      cards: [card],
      purpose: 'card',
      title: reason,
      cardSettings: {},
      workspace: { kind: 'checkout' },
      base: 'b',
      suggestions: [],
    });
    const verdict = {
      outcome,
      reason,
      attempt: outcome !== 'kept',
      doubts: [],
      notes: [],
      files: [],
      spend: { costUsd },
    };
    const sequence = [
      { type: 'verdict', cycle, verdict },
      { type: 'cycle', cycle, outcome, reason, commit: `c${cycle}` },
      { type: 'settled', cycle },
    ];
    for (const entry of sequence.flatMap((part) => (repeated ? [part, part] : [part]))) ledger.append(entry);
    if (restart) ledger.append({ type: 'ended', reason: 'sentinel', message: '' });
  }
}

test('the fold counts each cycle, cost and commit once, and the cache changes nothing', () => {
  const parent = scratch();
  const property = fc.property(cycles, (list) => {
    const place = placeIn(parent);
    const writer = new Ledger(place);
    write(writer, list);
    const state = writer.read();
    expect(state).toMatchObject({
      cycles: list.length,
      lastCycle: list.length,
      spend: { costUsd: list.reduce((sum, { costUsd }) => sum + costUsd, 0) },
    });
    expect(state.open).toEqual({});
    expect(Object.values(state.cards).flatMap(({ commits }) => commits)).toHaveLength(
      list.filter(({ outcome }) => outcome === 'kept').length,
    );
    expect(asJson(new Ledger(place).read())).toEqual(asJson(state));
    expect(asJson(new Ledger({ ...place, store: placeIn(parent).store }).read())).toEqual(asJson(state));
  });
  fc.assert(property, SEEDED);
});

test('a ledger that is cut at any byte keeps its whole lines, and takes more', () => {
  const parent = scratch();
  const property = fc.property(cycles, fc.nat(), (list, at) => {
    const place = placeIn(parent);
    write(new Ledger(place), list);
    const bytes = readFileSync(place.file);
    const kept = bytes.subarray(0, at % bytes.length);
    writeFileSync(place.file, kept);
    const ledger = new Ledger(place);
    ledger.append({ type: 'woke' });
    const lines = readFileSync(place.file, 'utf8')
      .trimEnd()
      .split('\n')
      .map((line) => JSON.parse(line));
    expect(lines).toHaveLength(kept.filter((byte) => byte === 10).length + 1);
    expect(ledger.read().cycles).toBe(
      new Set(lines.filter(({ type }) => type === 'cycle').map(({ cycle }) => cycle)).size,
    );
  });
  fc.assert(property, SEEDED);
});

test('after an entry from a newer release the ledger is read, and not written', () => {
  const place = placeIn(scratch());
  new Ledger(place).append({ type: 'created', project: 'x', root: '.' });
  appendFileSync(place.file, '{"v":99,"type":"unheard-of"}\n');
  copyFileSync(place.file, `${place.file}.before`);
  const ledger = new Ledger(place);
  expect(ledger.read().project).toBe('x');
  expect(() => ledger.append({ type: 'woke' })).toThrow(/newer goal-loop\. Upgrade/);
  expect(readFileSync(place.file, 'utf8')).toBe(readFileSync(`${place.file}.before`, 'utf8'));
});
