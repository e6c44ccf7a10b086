import { noteBoardEdits } from '../cards/outside-edits.ts';
import { freezeSettings } from '../loop/frozen-settings.ts';
import { loopAt, openLoop } from '../loop/loop.ts';
import { realPath, recordedPlace } from '../state/locate.ts';
import { type LoopPlace, pathsOf } from '../state/paths.ts';
import { Refusal } from '../system/errors.ts';
import { verifyIsPerson } from './person.ts';

function real({ project, anchor, root }: LoopPlace): LoopPlace {
  return { project, anchor: realPath(anchor), root: realPath(root) };
}

/** Brings back a vanished anchor of this name, and refuses a name that another anchor has. */
export function restoreAnchor(place: LoopPlace): void {
  const known = recordedPlace(pathsOf(real(place)).store, real(place).root);
  if (!known) return;
  if (known.anchor !== real(place).anchor) {
    throw new Refusal(`The loop ${place.project} is already at ${known.anchor}.`, { name: 'other-name' });
  }
  loopAt(known);
}

/** Starts the ledger where there is none, and freezes the settings as they are. */
export function registerLoop(place: LoopPlace & { inferred: boolean }): void {
  const loop = loopAt(real(place));
  freezeSettings(loop, { inferred: place.inferred, revised: true });
  noteBoardEdits(loop);
}

export function verifyMayRewrite(anchor: string): void {
  verifyIsPerson(openLoop({ anchorDir: anchor }), 'Rewriting the goal');
}
