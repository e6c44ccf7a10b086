import { rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { type Loop, loopAt } from '../../loop/loop.ts';
import { findLoops, matchLoops } from '../../state/locate.ts';
import { listIfPresent, readCache, statIfPresent, writeAtomic } from '../../system/files.ts';
import { boundChat } from '../binding.ts';
import type { HookCall } from './quick.ts';

/** What the hooks remember of one chat. It only says where to look: the ledger says which chat is bound. */
export interface ChatNote {
  cwd: string;
  anchor?: string | undefined;
  askedAt: number;
  /** The last cycle that the agent was put back to work on, and when. */
  rearmed?: number | undefined;
  rearmedAt?: number;
  /** The person has written since the agent last asked for a brief. */
  personSpoke?: boolean;
  /** How long the agent's words were at the last end of turn, and how they ended. */
  heard?: { length: number; end: string };
}

const NOTE_LIFE_MS = 30 * 86_400_000;

export function readNote({ noteFile }: HookCall): ChatNote | undefined {
  return readCache<ChatNote>(noteFile);
}

export function updateNote(call: HookCall, fields: Partial<ChatNote>): void {
  writeAtomic(call.noteFile, JSON.stringify({ ...readNote(call), ...fields }), 0o600);
}

/** Also clears away the notes of chats that were abandoned long ago. */
export function dropNote({ noteFile }: HookCall): void {
  rmSync(noteFile, { force: true });
  for (const file of listIfPresent(dirname(noteFile)).map((name) => join(dirname(noteFile), name)))
    if (Date.now() - (statIfPresent(file)?.mtimeMs ?? 0) > NOTE_LIFE_MS) rmSync(file, { force: true });
}

export function loopsOf({ cwd, anchor }: ChatNote): Loop[] {
  return (anchor && statIfPresent(anchor) ? matchLoops({ anchorDir: anchor, cwd }) : findLoops(cwd)).map(loopAt);
}

export function boundLoop(call: HookCall): Loop | undefined {
  const note = readNote(call);
  return note && loopsOf(note).find((loop) => boundChat(loop.ledger.read()) === call.chat);
}

/** The ledger holds one cause of a pause, so under a copilot's or a person's pause the note has to tell. */
export function isSuspended(call: HookCall, loop: Loop): boolean {
  const { paused } = loop.ledger.read();
  return paused === 'chat' || (paused !== undefined && readNote(call)?.personSpoke === true);
}
