import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { makeLoop } from '../../support/loop.ts';
import { until, writeFiles } from '../../support/repo.ts';
import { killAllAtHome, processesLeft } from './processes.mjs';

/** A line of a script that stays until the test calls `release(name)`. `reached(name)` resolves once it is there. */
export const waitsAt = (name) => `touch "$OUT/at-${name}"; until [ -e "$OUT/go-${name}" ]; do sleep 0.05; done`;

/** The environment under which the CLI dies, or finds the disk full, at the nth write from a ledger entry on. */
export const fault = (kind: 'kill' | 'full', entry, n) => ({
  NODE_OPTIONS: `--import=${new URL('faults.mjs', import.meta.url)}`,
  FAULT: kind,
  FAULT_AFTER: `"type":"${entry}"`,
  FAULT_AT: `${n}`,
});

/** A loop that is done when the file `done` is there, with `cards` cards of the person's on its board. */
export async function nightLoop({
  cards = 0,
  dod = 'test -f done',
  flags = [],
  files = {},
  settings = '',
  inCheckout = false,
} = {}) {
  const titles = Array.from({ length: cards }, (_, index) => `Part ${index + 1}\n`).join('');
  const seeds = cards > 0 ? ['--seed-backlog', 'cards.txt'] : [];
  const loop = await makeLoop({ 'cards.txt': titles, ...files }, ['--dod', dod, ...seeds, ...flags], { inCheckout });
  if (settings) loop.set(settings);
  Object.assign(loop.env, { OUT: loop.outside });
  onTestFinished(() => killAllAtHome(loop.home));
  const out = (name) => join(loop.outside, name);
  const ledger = () => loop.read('.goal-loop/x/ledger.jsonl');
  return {
    ...loop,
    ledger,
    begin: (script, ...more) => loop.start(['run', ...loop.agent(script), ...more]),
    /** A file that a script wrote in $OUT. */
    out: (name) => (existsSync(out(name)) ? readFileSync(out(name), 'utf8') : ''),
    reached: (name) => until(() => existsSync(out(`at-${name}`)), name),
    release: (name) => writeFiles(loop.outside, { [`go-${name}`]: '' }),
    /** Resolves once the ledger has this many entries of the type. */
    recorded: (type, times = 1) => until(() => ledger().split(`"type":"${type}"`).length > times, type),
    outcomes: async () => (await loop.cycles()).map(({ outcome }) => outcome),
    commits: () => Number(loop.git('rev-list', '--count', 'main..goal-loop/x')),
    processesLeft: () => processesLeft(loop.home),
  };
}
