import { noteBoardEdits } from '../cards/outside-edits.ts';
import { readDocuments } from '../config/documents.ts';
import { setSettings } from '../config/edit.ts';
import { freezeSettings, settingsDifference } from '../loop/frozen-settings.ts';
import type { Loop } from '../loop/loop.ts';
import { completeUnfinished } from '../runner/start/lease.ts';
import type { Overrides } from '../state/entries.ts';
import { formatDuration } from '../system/duration.ts';
import { maskSecrets } from '../system/secrets.ts';
import { type Caller, verifyIsPerson } from './person.ts';

const KEYS: Record<keyof Overrides, string> = {
  intervalMs: 'interval',
  cycleTimeoutMs: 'cycle_timeout',
  mode: 'mode',
  maxCycles: 'max_cycles',
  maxRuntimeMs: 'max_runtime',
  maxCost: 'max_cost',
  breaker: 'breaker',
};

/** A bound of 0 is no bound. */
function asWritten(name: string, value: string | number): string | number | undefined {
  if (value === 0 && name !== 'intervalMs') return undefined;
  return name.endsWith('Ms') ? formatDuration(Number(value)) : value;
}

/**
 * Adopts the checks as they are now, with these settings written into LOOP.md and laid over the flags of a
 * running loop. Its count of cycles stays. Returns what changed, as lines of a diff.
 */
export async function revise(loop: Loop, overrides: Overrides, caller: Caller = 'command'): Promise<string[]> {
  verifyIsPerson(loop, 'Revising the checks', caller);
  readDocuments(loop.anchor);
  await completeUnfinished(loop);
  const given = Object.entries(overrides).filter(([, value]) => value !== undefined);
  return loop.ledger.transact(() => {
    noteBoardEdits(loop);
    const { frozen, frozenCardSettings } = loop.ledger.read();
    if (given.length > 0) {
      setSettings(
        loop.anchor,
        Object.fromEntries(given.map(([name, value]) => [KEYS[name as keyof Overrides], asWritten(name, value)])),
      );
      loop.ledger.append({ type: 'tuned', overrides: Object.fromEntries(given) });
    }
    freezeSettings(loop, { revised: true });
    return [
      ...settingsDifference(frozen, loop.ledger.read().frozen),
      ...Object.keys(frozenCardSettings).map((id) => `~ card ${id}: its proof and tags`),
    ].map(maskSecrets);
  });
}
