import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { Tape } from '../../checks/tape.ts';
import { readCache, writeAtomic } from '../../system/files.ts';
import type { HandIn } from '../verdict.ts';

interface Saved {
  cycle: number;
  tree: string;
  runs: Tape['played'];
}

const fileOf = ({ worker }: HandIn): string => join(worker.store, 'judged.json');

/** Sets a judging's runs aside, for the verdict on the same files. */
export function keepRunsOf(handIn: HandIn, tree: string, tape: Tape): void {
  const saved: Saved = { cycle: handIn.open.cycle, tree, runs: tape.played };
  writeAtomic(fileOf(handIn), JSON.stringify(saved), 0o600);
}

/** A tape with the runs that the worker made on these very files while it stood in line. */
export function tapeFor(handIn: HandIn, tree: string): Tape {
  const saved = readCache<Saved>(fileOf(handIn));
  if (saved) rmSync(fileOf(handIn), { force: true });
  return new Tape(saved?.cycle === handIn.open.cycle && saved.tree === tree ? saved.runs : {});
}
