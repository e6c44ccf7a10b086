import { chmodSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { loopAt } from '../../loop/loop.ts';
import { findLoops, realPath } from '../../state/locate.ts';
import { stepsInFlight } from '../../state/state.ts';
import { Refusal } from '../../system/errors.ts';
import { statIfPresent, writeAtomic } from '../../system/files.ts';
import type { Scope } from './scope.ts';

/** Writes through a link, and keeps the file's mode and its BOM. */
export function writeText(path: string, text: string, executable = false): void {
  const target = realPath(path);
  const stats = statIfPresent(target);
  const bom = stats && readFileSync(target, 'utf8').startsWith('\uFEFF') ? '\uFEFF' : '';
  writeAtomic(target, bom + text, stats?.mode ?? (executable ? 0o755 : undefined));
  if (stats) chmodSync(target, stats.mode);
}

export function missingFolders(path: string): string[] {
  const folder = dirname(path);
  return statIfPresent(folder) ? [] : [folder, ...missingFolders(folder)];
}

/** Files written now would be taken for the agent's step. */
export function verifyNoStepIsOpen({ global, root }: Scope): void {
  for (const place of global ? [] : findLoops(root)) {
    const steps = stepsInFlight(loopAt(place).ledger.read());
    if (place.root === root && steps.some(({ workspace }) => workspace.kind === 'checkout'))
      throw new Refusal(
        `${place.project} has a cycle open here, and these files would join its step. End it first: goal-loop stop --project ${place.project}`,
      );
  }
}
