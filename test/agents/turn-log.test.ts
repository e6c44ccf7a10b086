import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { TurnLog } from '../../src/agents/turn-log.ts';
import { scratch } from '../support/repo.ts';

const TOKEN = `ghp_${'Q'.repeat(36)}`;
const KEY = ['-----BEGIN', 'PRIVATE KEY-----\nQQQQ\nQQQQ\n-----END', 'PRIVATE KEY-----'].join(' ');
const PART = 768 << 10;

function logOf(write, path = join(scratch(), 'logs', 'turn.log')) {
  const log = new TurnLog(path);
  write((text, stream = 'stdout') => log.push(Buffer.from(text), stream));
  log.close();
  return readFileSync(path, 'utf8');
}

test('secrets are masked and other text is kept, wherever the chunks end', () => {
  const bytes = Buffer.from(`é ${TOKEN} 日本\n${KEY}\n${JSON.stringify(`a\n${TOKEN}\n${KEY}`)}\nend ${TOKEN}`);
  const property = fc.property(fc.array(fc.nat(bytes.length), { maxLength: 30 }), (places) => {
    const cuts = [0, ...places.sort((a, b) => a - b)];
    const log = logOf((push) => cuts.map((cut, at) => push(bytes.subarray(cut, cuts[at + 1]))));
    expect(log).toBe('é [masked] 日本\n[masked]\n"a\\n[masked]\\n[masked]"\nend [masked]');
  });
  fc.assert(property, { seed: 1 });
});

test('a line on stderr does not break up a secret on stdout', () => {
  const log = logOf((push) => {
    push(TOKEN.slice(0, 10));
    push('warning\n', 'stderr');
    push(`${TOKEN.slice(10)}\n`);
  });
  expect(log).toBe('warning\n[masked]\n');
});

test.each([TOKEN, KEY])('no piece of a secret is left where the middle is cut out (%#)', (secret) => {
  for (const offset of [3, 15, 30]) {
    const [start, end] = ['. '.repeat(PART).slice(-(PART - offset)), ' .'.repeat(PART).slice(0, PART - offset)];
    expect(logOf((push) => push(`${start}${secret} ${secret}${end}`)).includes('Q')).toBe(false);
    expect(logOf((push) => push(`${start}${secret} short`)).slice(-15)).toBe(' [masked] short');
  }
});

test('the start is on disk while the agent still runs, after what the file held', () => {
  const path = join(scratch(), 'turn.log');
  writeFileSync(path, 'earlier\n');
  logOf((push) => {
    push('one\ntw');
    expect(readFileSync(path, 'utf8')).toBe('earlier\none\n');
  }, path);
});

test('floods on both streams take at most 2 MB', () => {
  const lines = 'a line of output\n'.repeat(300_000);
  const log = logOf((push) => ['stdout', 'stderr'].map((stream) => push(lines, stream)));
  expect(log.length).toBeGreaterThan(1 << 20);
  expect(log.length).toBeLessThanOrEqual(2 << 20);
});

test('a log that cannot be written does not fail the turn', () => {
  const log = new TurnLog(scratch());
  expect(() => {
    log.push(Buffer.from('one\ntwo'), 'stdout');
    log.close();
  }).not.toThrow();
});
