import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { fold } from '../../src/state/fold.ts';
import { Ledger } from '../../src/state/ledger.ts';
import { emptyState } from '../../src/state/state.ts';
import { upgrade } from '../../src/state/upgrade.ts';
import { scratch } from '../support/repo.ts';

const stamped = (entry) => ({ v: 1, at: '2026-01-01T00:00:00Z', ...entry });
const cycle = (number, outcome, more = {}) => [
  { type: 'opened', cycle: number, worker: 1, purpose: 'card', cards: [1], suggestions: [] },
  { type: 'verdict', cycle: number, verdict: { outcome, attempt: outcome !== 'kept', doubts: [], files: [], ...more } },
  { type: 'cycle', cycle: number, outcome, commit: outcome === 'kept' ? `c${number}` : undefined },
  { type: 'settled', cycle: number },
];
const after = (...entries) => fold(emptyState(), entries.flat().map(stamped));

test('a kept step clears the attempts, and gives its card the commit and the doubts', () => {
  expect(after(cycle(1, 'rejected')).cards[1]).toMatchObject({ attempts: 1, commits: [] });
  const state = after(cycle(1, 'rejected'), cycle(2, 'kept', { doubts: ['Look'] }));
  expect(state).toMatchObject({ cycles: 2, kept: 1, cards: { 1: { attempts: 0, commits: ['c2'], doubts: ['Look'] } } });
});

test('a step stays pending through its repairs, and no longer', () => {
  expect(after(cycle(1, 'repair'), cycle(2, 'repair')).pending[1]).toMatchObject({ cycle: 2, repairs: 2 });
  expect(after(cycle(1, 'repair'), cycle(2, 'kept')).pending).toEqual({});
});

test('a conversation that version 1 packed into a string is a value', () => {
  const [, verdict] = cycle(1, 'waiting', { conversation: 'claude abc 10 20 0.5' });
  expect(upgrade(stamped(verdict)).verdict.conversation).toEqual({
    agent: 'claude',
    id: 'abc',
    used: { inputTokens: 10, outputTokens: 20, costUsd: 0.5 },
  });
});

test('the state that a reader has stays as it was, and cannot be changed', () => {
  const store = scratch();
  const ledger = new Ledger({ file: join(store, 'ledger.jsonl'), store });
  const earlier = ledger.append({ type: 'byproducts', paths: ['a'] });
  ledger.append({ type: 'byproducts', paths: ['b'] });
  expect([earlier.checkArtifacts, ledger.read().checkArtifacts]).toEqual([['a'], ['a', 'b']]);
  expect(() => ledger.read().checkArtifacts.push('c')).toThrow(TypeError);
});

test('reading a damaged ledger answers from the copy, and writes nothing', () => {
  const store = scratch();
  const place = { file: join(store, 'ledger.jsonl'), copy: join(store, 'copy.jsonl'), store };
  new Ledger(place).append({ type: 'byproducts', paths: ['a'] });
  writeFileSync(place.file, 'overwritten\n');
  const names = readdirSync(store);
  expect(new Ledger(place).read().checkArtifacts).toEqual(['a']);
  expect([readdirSync(store), readFileSync(place.file, 'utf8')]).toEqual([names, 'overwritten\n']);
});
