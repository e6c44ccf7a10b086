import { appendFileSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { errorCode } from '../src/system/errors.ts';
import { writeAtomic } from '../src/system/files.ts';
import { clip } from '../src/system/text.ts';
import type { Card } from './card.ts';

/** The kanban-md command that a write stands for. Each logs in its own way. */
export type Verb = 'edit' | 'move' | 'pick' | 'handoff';
export type Activity = [action: string, detail: string];

const KEPT_LINES = 10_000;
/** Counting the lines means reading the file, so it is done once for this much growth. */
const TRIM_EVERY_BYTES = 128 << 10;
/** A line of 64 KiB breaks `kanban-md log`. */
const MAX_DETAIL_BYTES = 4096;
const EDITED = [
  'title',
  'priority',
  'assignee',
  'tags',
  'due',
  'estimate',
  'parent',
  'depends_on',
  'class',
  'body',
] as const;

/** With no verb, every part of the change is logged. */
export function activitiesOf(before: Card, after: Card, verb?: Verb): Activity[] {
  const when = (happened: unknown, action: string, detail = ''): Activity[] => (happened ? [[action, detail]] : []);
  const move = when(before.status !== after.status, 'move', `${before.status} -> ${after.status}`);
  const block = when(after.blocked && !before.blocked, 'block', after.block_reason);
  const flags = [
    ...block,
    ...when(before.blocked && !after.blocked, 'unblock', after.title),
    ...when(after.claimed_by && after.claimed_by !== before.claimed_by, 'claim', after.claimed_by),
    ...when(before.claimed_by && !after.claimed_by, 'release', before.claimed_by),
  ];
  if (verb === 'move') return move;
  if (verb === 'pick') return [['claim', after.claimed_by ?? ''], ...move];
  if (verb === 'edit') return [['edit', after.title], ...flags];
  if (verb === 'handoff')
    return [...move, ['handoff', after.title], ...block, ...when(!after.claimed_by, 'release', after.title)];
  const edited = EDITED.some((name) => String(before[name]) !== String(after[name]));
  return [...move, ...when(edited, 'edit', after.title), ...flags];
}

/** The card is already written, so a log that cannot be is no error. */
export function logActivities(boardDir: string, card: Card, activities: Activity[]): void {
  if (activities.length === 0) return;
  const file = join(boardDir, 'activity.jsonl');
  const line = ([action, detail]: Activity): string =>
    `${JSON.stringify({ timestamp: card.updated, action, task_id: card.id, detail: clip(detail, MAX_DETAIL_BYTES) })}\n`;
  const added = Buffer.from(activities.map(line).join(''));
  try {
    appendFileSync(file, added, { mode: 0o600 });
    if (statSync(file).size % TRIM_EVERY_BYTES >= added.length) return;
    const lines = readFileSync(file, 'utf8').split('\n');
    if (lines.length > KEPT_LINES + 1) writeAtomic(file, lines.slice(-KEPT_LINES - 1).join('\n'), 0o600);
  } catch (error) {
    if (!errorCode(error)) throw error;
  }
}
