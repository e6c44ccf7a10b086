import type { Card } from '../../../board-adapter/index.ts';
import type { CheckResults } from '../../checks/results.ts';
import { readGoalText } from '../../config/documents.ts';
import type { Loop } from '../../loop/loop.ts';
import type { Opening } from '../../state/entries.ts';
import { selectorOf } from '../../state/locate.ts';
import { codeSpan, listSome } from '../../system/text.ts';
import type { Assessment } from '../look.ts';

/** What a brief is about. */
export interface Subject {
  opening: Opening;
  card?: Card | undefined;
  /** The like cards that are offered with it. */
  others?: Card[] | undefined;
  /** Absent while a step is pending. */
  assessment?: Assessment | undefined;
  results?: CheckResults | undefined;
  /** Why the last proposal was of no use. */
  problem?: string | undefined;
}

/** Scales a part's share of the brief, so that the whole fits. */
export type Size = (bytes: number) => number;

export const spans = (items: string[]): string => listSome(items.map(codeSpan), 12);

export function commonValues(
  loop: Loop,
  { cycle }: Opening,
): Record<'project' | 'goal' | 'select', string> & { cycle: number; chat: boolean } {
  const chat = loop.ledger.read().run?.driver.kind === 'chat';
  return { project: loop.project, cycle, goal: readGoalText(loop.anchor), chat, select: chat ? selectorOf(loop) : '' };
}
