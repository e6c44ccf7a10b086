import { numberedFile, readSuggestion, suggestionFiles } from '../config/notes.ts';
import { openCycles } from '../state/state.ts';
import { Refusal } from '../system/errors.ts';
import type { Loop } from './loop.ts';
import { notice, writeAnchorFile } from './loop.ts';

const reported = new Set<string>();

/** The suggestions that no cycle has had. One that is still empty, or cannot be read, waits for its writer. */
export function waitingSuggestions(loop: Loop): string[] {
  const state = loop.ledger.read();
  const spoken = new Set([...state.delivered, ...openCycles(state).flatMap(({ suggestions }) => suggestions)]);
  return suggestionFiles(loop.anchor).filter((name) => {
    try {
      return !spoken.has(name) && readSuggestion(loop.anchor, name) !== '';
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      if (!reported.has(error.message)) notice(loop, error.message);
      reported.add(error.message);
      return false;
    }
  });
}

/** Returns its path in the anchor. */
export function saveSuggestion(loop: Loop, words: string): string {
  return loop.ledger.transact((state) => {
    const numbers = [...suggestionFiles(loop.anchor), ...state.delivered].map((name) => Number.parseInt(name, 10) || 0);
    const file = numberedFile('suggestions', Math.max(0, ...numbers) + 1);
    writeAnchorFile(loop, file, `${words.trim()}\n`);
    loop.ledger.append({ type: 'suggested', file });
    return file;
  });
}
