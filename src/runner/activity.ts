import { writeFileSync } from 'node:fs';
import type { Loop } from '../loop/loop.ts';
import { activityFile } from '../state/store.ts';
import { maskSecrets } from '../system/secrets.ts';
import { oneLine } from '../system/text.ts';

export type OnAction = (action: string, by: 'agent' | 'loop') => void;

const WRITE_EVERY_MS = 250;

/** Lets `status` and the dashboard see what a worker is doing, with no more than a few writes a second. */
export function activityWriter(loop: Loop, worker: number, onAction: OnAction): OnAction {
  let latest = { at: 0, action: '', by: '' };
  let timer: NodeJS.Timeout | undefined;
  const write = (): void => {
    timer = undefined;
    try {
      // In place: a temporary file that vanishes breaks a check that is walking the project, as `node --test` does.
      writeFileSync(activityFile(loop.store, worker), JSON.stringify(latest));
    } catch {
      // It is only for show.
    }
  };
  return (action, by) => {
    latest = { at: Date.now(), action: oneLine(maskSecrets(action), 160), by };
    if (!timer) timer = setTimeout(write, WRITE_EVERY_MS).unref();
    onAction(latest.action, by);
  };
}
