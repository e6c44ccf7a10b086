import { Refusal } from '../system/errors.ts';
import { readDocument } from './documents.ts';
import { splitDocument } from './front-matter.ts';
import { goalProse } from './prose.ts';

const lastRead = new Map<string, string>();

/** GOAL.md's prose as it is now. A save that leaves the file empty or broken does not end a running loop. */
export function readGoalText(anchor: string): string {
  try {
    const { path, text } = readDocument(anchor, 'GOAL.md');
    const prose = goalProse(splitDocument(path, text).body);
    if (prose) lastRead.set(anchor, prose);
  } catch (error) {
    if (!(error instanceof Refusal) || !lastRead.has(anchor)) throw error;
  }
  return lastRead.get(anchor) ?? '';
}
