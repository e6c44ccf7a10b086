import { rmSync } from 'node:fs';
import type { LoopPaths } from '../state/paths.ts';
import type { LoopState } from '../state/state.ts';
import { besideStores } from '../state/store.ts';
import { readCache, writeAtomic } from '../system/files.ts';

/*
 * Only a hook learns a chat's id, and only the command learns whether it is refused. So the before-tool hook leaves
 * the id of the chat that is about to call `next`, and `next` takes it up.
 */

/** Long enough for the person to answer a permission prompt. */
const CALLER_LIFE_MS = 30 * 60_000;

/** The chat id of a loop that `nudge --tmux` drives. The agent in that pane may have hooks as well. */
export const TMUX_CHAT = 'tmux';

type Place = Pick<LoopPaths, 'repository' | 'store'>;

/** One for the repository, since the same call may scaffold the loop. */
function callerFile({ repository, store }: Place): string {
  return besideStores({ repository, store }, 'caller');
}

export function announceCaller(place: Place, chat: string): void {
  writeAtomic(callerFile(place), JSON.stringify({ chat, at: Date.now() }));
}

/** With `only`, another chat's announcement is left where it is. */
export function takeCaller(place: Place, only?: string): string | undefined {
  const caller = readCache<{ chat: string; at: number }>(callerFile(place));
  if (!caller || (only !== undefined && caller.chat !== only)) return undefined;
  rmSync(callerFile(place), { force: true });
  return Date.now() - caller.at < CALLER_LIFE_MS ? caller.chat : undefined;
}

export function boundChat({ run }: LoopState): string | undefined {
  return run?.driver.kind === 'chat' ? run.driver.chat : undefined;
}
