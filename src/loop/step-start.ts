import { unlinkSync } from 'node:fs';
import { join } from 'node:path';
import type { Pin } from '../anchor/settings.ts';
import type { Readings } from '../checks/results.ts';
import type { Baseline } from '../gate/submission.ts';
import type { CardTerms } from '../ledger/entries.ts';
import type { OpenCycle } from '../ledger/state.ts';
import { ifPresent, readCache, writeAtomic } from '../system/files.ts';
import type { Ground } from '../workspace/workspace.ts';
import type { Worker } from './worker.ts';

/** What a worker's step started from. On disk, since another process may finish the cycle. */
export interface Footing {
  ground: Ground;
  before: Baseline;
  /** Files that were handed back with conflict markers. */
  conflicts: string[];
  brief: string;
}

export function checkCommands({ criteria, settings }: Pin, terms?: CardTerms): string[] {
  const commands = [settings.tests?.run, ...settings.verify, ...criteria.map(({ command }) => command), terms?.verify];
  return [...new Set(commands.filter((command) => command !== undefined))];
}

export async function baselineOf(readings: Readings, commands: string[]): Promise<Baseline> {
  const passed = Object.fromEntries((await readings.all(commands)).map(({ command, passed }) => [command, passed]));
  const report = (await readings.tests())?.report;
  const tests = report?.tests.map(({ id, name, file, status, wholeFile }) => ({ id, name, file, status, wholeFile }));
  return { passed, report: report && tests && { ...report, tests } };
}

export function writeFooting({ store }: Worker, footing: Footing): void {
  writeAtomic(join(store, 'footing.json'), JSON.stringify(footing), 0o600);
}

/** Some file systems flush a file that replaces another, which a finished step's footing is not worth. */
export function discardFooting({ store }: Worker): void {
  ifPresent(() => unlinkSync(join(store, 'footing.json')));
}

export function readFooting({ store }: Pick<Worker, 'store'>): Footing | undefined {
  return readCache<Footing>(join(store, 'footing.json'));
}

/** Where the footing is lost, every uncommitted file is taken to be the person's, so that none is undone. */
export async function footingOf(worker: Worker, open: OpenCycle): Promise<Footing & { lost?: boolean }> {
  const footing = readFooting(worker);
  if (footing) return footing;
  const ground = worker.workspace.groundFrom(await worker.workspace.survey([]), []);
  return {
    ground: { ...ground, base: ground.base || open.base },
    before: { passed: {} },
    conflicts: [],
    brief: '',
    lost: true,
  };
}

export function swapJournal({ store }: Worker): string {
  return join(store, 'swap.json');
}
