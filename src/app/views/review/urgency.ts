/* The page loads this file too, so it imports nothing. */

const MOST_URGENT_FIRST = ['question', 'doubt', 'objection', 'unproven', 'proven', null] as const;

export type Waits = (typeof MOST_URGENT_FIRST)[number];

export function byUrgency(a: { waits: Waits }, b: { waits: Waits }): number {
  return MOST_URGENT_FIRST.indexOf(a.waits) - MOST_URGENT_FIRST.indexOf(b.waits);
}

/** It takes more than a nod. */
export function needsDecision({ waits }: { waits: Waits }): boolean {
  return waits !== null && waits !== 'proven';
}
