import { documentsStamp, readDocuments } from '../config/documents.ts';
import type { FrozenSettings } from '../config/settings.ts';
import { portablePath, recordPlace } from '../state/locate.ts';
import { openCycles } from '../state/state.ts';
import { Refusal } from '../system/errors.ts';
import type { Loop } from './loop.ts';

function settingsLines({ criteria, settings, discovery }: FrozenSettings): string[] {
  const keyOf = (name: string): string => name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
  return [
    ...criteria.map(({ command }) => `criterion: ${command}`),
    ...Object.entries({ ...settings, ...discovery }).map(([name, value]) => `${keyOf(name)}: ${JSON.stringify(value)}`),
  ];
}

export function settingsDifference(pinned: FrozenSettings, edited: FrozenSettings): string[] {
  const [before, after] = [settingsLines(pinned), settingsLines(JSON.parse(JSON.stringify(edited)))];
  return [
    ...before.filter((line) => !after.includes(line)).map((line) => `- ${line}`),
    ...after.filter((line) => !before.includes(line)).map((line) => `+ ${line}`),
  ];
}

/** Freezes the settings that the documents have now, and starts the ledger if this is the first. */
export function freezeSettings(
  loop: Loop,
  how: { inferred?: boolean; revised?: boolean; proposed?: string[] } = {},
): void {
  const { anchor, root, project, ledger } = loop;
  const stamp = documentsStamp(anchor);
  const { frozen } = readDocuments(anchor);
  ledger.transact((state) => {
    recordPlace(loop);
    if (!state.project) ledger.append({ type: 'created', project, root: portablePath(anchor, root, root) });
    ledger.append({ type: 'pinned', pin: frozen, stamp, ...how });
    loop.mirror?.refresh();
  });
}

/**
 * Adopts an edit of the checks that was made while no cycle was open, and holds any other for `revise`.
 * A broken document is a refusal when `strict`; otherwise the loop goes on under the frozen settings.
 */
export function noteSettingsEdits(loop: Loop, { strict }: { strict: boolean }): void {
  const stamp = documentsStamp(loop.anchor);
  if (stamp === loop.ledger.read().stamp) return;
  loop.ledger.transact((state) => {
    // An edit on top of a held one still holds what the agent may have written.
    const suspect = openCycles(state).length > 0 || state.unadoptedEdit !== undefined;
    let difference: string[];
    try {
      if (!suspect) return freezeSettings(loop);
      difference = settingsDifference(state.frozen, readDocuments(loop.anchor).frozen);
    } catch (error) {
      if (!(error instanceof Refusal) || (strict && !suspect)) throw error;
      difference = [`! ${error.message}`];
    }
    loop.ledger.append({ type: 'edit-held', stamp, difference });
  });
}
