import { join } from 'node:path';
import type { Loop } from '../../loop/loop.ts';
import { readEntries } from '../../state/lines.ts';
import { LEDGER_FILE } from '../../state/paths.ts';
import { statIfPresent } from '../../system/files.ts';
import { EventReader, type LoopEvent } from './events.ts';

const histories = new WeakMap<Loop, { offset: number; reader: EventReader; events: LoopEvent[] }>();

/** Every event so far, reading only the ledger's new tail. It is the same array for as long as it only grows. */
export function eventsSoFar(loop: Loop): LoopEvent[] {
  const file = join(loop.anchor, LEDGER_FILE);
  let history = histories.get(loop);
  if (!history || (statIfPresent(file)?.size ?? 0) < history.offset) {
    history = { offset: 0, reader: new EventReader(), events: [] };
    histories.set(loop, history);
  }
  const { entries, offset } = readEntries(file, history.offset);
  history.offset = offset;
  for (const entry of entries) {
    const event = history.reader.read(entry);
    if (event) history.events.push(event);
  }
  return history.events;
}
