import { unlinkSync } from 'node:fs';
import { join } from 'node:path';
import type { Pin } from '../anchor/settings.ts';
import type { CheckResults } from '../checks/results.ts';
import type { Baseline } from '../gate/submission.ts';
import type { CardTerms } from '../ledger/entries.ts';
import type { OpenCycle } from '../ledger/state.ts';
import { ifPresent, readCache, writeAtomic } from '../system/files.ts';
import type { TreeAtStart } from '../workspace/workspace.ts';
import type { Worker } from './worker.ts';

/** What a worker's step started from. On disk, since another process may finish the cycle. */
export interface StepStart {
  ground: TreeAtStart;
  before: Baseline;
  /** Files that were handed back with conflict markers. */
  conflicts: string[];
  brief: string;
}

export function checkCommands({ criteria, settings }: Pin, terms?: CardTerms): string[] {
  const commands = [settings.tests?.run, ...settings.verify, ...criteria.map(({ command }) => command), terms?.verify];
  return [...new Set(commands.filter((command) => command !== undefined))];
}

export async function baselineOf(readings: CheckResults, commands: string[]): Promise<Baseline> {
  const passed = Object.fromEntries((await readings.all(commands)).map(({ command, passed }) => [command, passed]));
  const report = (await readings.tests())?.report;
  const tests = report?.tests.map(({ id, name, file, status, wholeFile }) => ({ id, name, file, status, wholeFile }));
  return { passed, report: report && tests && { ...report, tests } };
}

export function saveStepStart({ store }: Worker, footing: StepStart): void {
  writeAtomic(join(store, 'footing.json'), JSON.stringify(footing), 0o600);
}

/** Some file systems flush a file that replaces another, which a finished step's footing is not worth. */
export function discardFooting({ store }: Worker): void {
  ifPresent(() => unlinkSync(join(store, 'footing.json')));
}

export function readStepStart({ store }: Pick<Worker, 'store'>): StepStart | undefined {
  return readCache<StepStart>(join(store, 'footing.json'));
}

/** Where the footing is lost, every uncommitted file is taken to be the person's, so that none is undone. */
export async function stepStartOf(worker: Worker, open: OpenCycle): Promise<StepStart & { lost?: boolean }> {
  const footing = readStepStart(worker);
  if (footing) return footing;
  const ground = worker.workspace.startStep(await worker.workspace.survey([]), []);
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
