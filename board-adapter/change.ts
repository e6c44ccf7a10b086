import { maskValues } from '../src/system/secrets.ts';
import type { CardContent } from './card.ts';
import { ARCHIVED, type BoardConfig, isTerminal } from './config.ts';
import { BoardError } from './error.ts';
import { isDate } from './time.ts';

type Replaced = 'title' | 'status' | 'priority' | 'tags' | 'body' | 'depends_on';
type Clearable = 'assignee' | 'due' | 'estimate' | 'parent' | 'class' | 'started' | 'completed';

/** Undefined leaves a field as it is; null clears it. */
export type CardChange = Partial<Pick<CardContent, Replaced>> & { [Name in Clearable]?: CardContent[Name] | null } & {
  /** Appended to the body after a blank line. */
  note?: string;
  /** Sets or renews the claim; null releases it. */
  claim?: string | null;
  /** The reason; null unblocks. */
  block?: string | null;
};

function appendNote(body: string, note: string): string {
  let end = body.length;
  while (body[end - 1] === '\n') end--;
  return end === 0 ? note : `${body.slice(0, end)}\n\n${note}`;
}

export function isClaimLive(card: CardContent, timeoutMs: number): boolean {
  if (!card.claimed_by) return false;
  return !card.claimed_at || timeoutMs === 0 || Date.now() - Date.parse(card.claimed_at) <= timeoutMs;
}

export function verifyAllowed(field: 'status' | 'priority' | 'class', value: string, allowed: string[]): void {
  if (allowed.includes(value)) return;
  const message = `The board has no ${field} "${value}". Use one of ${allowed.join(', ')}.`;
  throw new BoardError(`INVALID_${field.toUpperCase()}`, message, { [field]: value, allowed });
}

export function verifyDate(field: string, input: string): void {
  if (isDate(input)) return;
  throw new BoardError('INVALID_DATE', `"${input}" is not a date. Write the ${field} date as YYYY-MM-DD.`, {
    field,
    input,
  });
}

/** A value that the card already has is let through, so that a card edited by hand can still be worked on. */
function verifyChange(card: CardContent, change: CardChange, config: BoardConfig): void {
  const { title, status, priority, class: className, due } = change;
  const classes = config.classes.map(({ name }) => name);
  if (title?.trim() === '') throw new BoardError('INVALID_INPUT', 'The title is empty. Give the card a title.');
  if (status !== undefined && status !== card.status && status !== ARCHIVED)
    verifyAllowed('status', status, config.statuses);
  if (priority !== undefined && priority !== card.priority) verifyAllowed('priority', priority, config.priorities);
  if (className && className !== card.class && classes.length > 0) verifyAllowed('class', className, classes);
  if (due) verifyDate('due', due);
}

/** A code block marked `verify` is a command, which must run as it was written. */
const COMMAND_OR_PROSE = /(^(`{3,}|~{3,})[ \t]*verify\s*\n.*?^\2)|.+?(?=^(?:`{3,}|~{3,})[ \t]*verify\s*\n|$(?!.))/gims;

function maskProse(text: string): string {
  return text.replace(COMMAND_OR_PROSE, (part, command) => command ?? maskValues(part));
}

/** Whoever writes to a card, the value of a secret does not reach it, nor its file's name or the activity log. */
function withoutSecrets(change: CardChange): CardChange {
  const { title, body, note, block } = change;
  return {
    ...change,
    title: title && maskValues(title),
    body: body && maskProse(body),
    note: note && maskProse(note),
    block: block && maskValues(block),
  };
}

export function applyChange(card: CardContent, change: CardChange, config: BoardConfig, now: string): CardContent {
  verifyChange(card, change, config);
  const { note, claim, block, ...fields } = withoutSecrets(change);
  const next: CardContent = { ...card, updated: now };
  for (const [name, value] of Object.entries(fields)) {
    if (value !== undefined) Object.assign(next, { [name]: value ?? undefined });
  }
  if (note) next.body = appendNote(next.body, note);
  if (block !== undefined) Object.assign(next, { blocked: block !== null, block_reason: block ?? undefined });
  if (claim) Object.assign(next, { claimed_by: claim, claimed_at: now });
  else if (claim === null || !isClaimLive(card, config.claimTimeoutMs)) {
    Object.assign(next, { claimed_by: undefined, claimed_at: undefined });
  }
  return next;
}

/** Sets `started` and `completed` as a move from the status `from` does. */
export function withLifecycle(card: CardContent, from: string, config: BoardConfig): CardContent {
  if (card.status === from) return card;
  const now = card.updated;
  if (isTerminal(config, card.status)) return { ...card, started: card.started ?? now, completed: now };
  const started = card.started ?? (from === config.statuses[0] ? now : undefined);
  return { ...card, started, completed: isTerminal(config, from) ? undefined : card.completed };
}
