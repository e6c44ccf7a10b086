export interface CardFields {
  id: number;
  title: string;
  status: string;
  priority: string;
  /** Timestamps are RFC 3339 text in their writer's offset. Compare instants, never the text. */
  created: string;
  updated: string;
  started?: string;
  completed?: string;
  assignee?: string;
  tags: string[];
  due?: string;
  estimate?: string;
  parent?: number;
  depends_on: number[];
  blocked: boolean;
  block_reason?: string;
  claimed_by?: string;
  claimed_at?: string;
  class?: string;
}

export interface CardContent extends CardFields {
  body: string;
}

/** Shared between callers for as long as its file is unchanged, so never altered in place. */
export interface Card extends CardContent {
  file: string;
  /** Changes whenever the file's content does. */
  stamp: string;
}

export interface BrokenCard {
  file: string;
  problem: string;
}

type Given = 'status' | 'priority' | 'tags' | 'body' | 'depends_on' | 'parent' | 'class' | 'assignee' | 'due';
export type NewCard = { title: string; claim?: string } & Partial<Pick<Card, Given | 'estimate'>>;

export type FieldName = keyof CardFields;
export type FieldKind = 'id' | 'ids' | 'text' | 'texts' | 'time' | 'date' | 'flag';

/** In the order that kanban-md writes them. */
export const FIELD_KINDS: Record<FieldName, FieldKind> = {
  id: 'id',
  title: 'text',
  status: 'text',
  priority: 'text',
  created: 'time',
  updated: 'time',
  started: 'time',
  completed: 'time',
  assignee: 'text',
  tags: 'texts',
  due: 'date',
  estimate: 'text',
  parent: 'id',
  depends_on: 'ids',
  blocked: 'flag',
  block_reason: 'text',
  claimed_by: 'text',
  claimed_at: 'time',
  class: 'text',
};

export const FIELD_NAMES = Object.keys(FIELD_KINDS) as FieldName[];

/** kanban-md leaves out what is empty or false, in files and in JSON, except for the priority. */
export function isWritten(name: FieldName, value: CardFields[FieldName]): boolean {
  return Array.isArray(value) ? value.length > 0 : Boolean(value) || name === 'priority';
}

/** kanban-md's card object. */
export function cardJson(card: Card): Record<string, unknown> {
  const json: Record<string, unknown> = {};
  for (const name of FIELD_NAMES) {
    const value = card[name];
    if (isWritten(name, value)) json[name] = value;
  }
  if (card.body) json.body = card.body;
  json.file = card.file;
  return json;
}

const SLUG_LENGTH = 50;

export function cardFileName(id: number, title: string): string {
  // Go lowers İ to a bare i, where JavaScript adds a combining dot.
  const words = title.replaceAll('İ', 'i').toLowerCase();
  let slug = words.replace(/[^a-z0-9]+/g, '-').replace(/^-|-$/g, '');
  if (slug.length > SLUG_LENGTH) {
    const lastGap = slug.lastIndexOf('-', SLUG_LENGTH);
    slug = slug.slice(0, lastGap > 0 ? lastGap : SLUG_LENGTH);
  }
  return `${String(id).padStart(3, '0')}-${slug}.md`;
}

/** The number that a card's file name starts with, or 0. */
export function idInName(name: string): number {
  return Number(/^\d{1,15}(?=[-.])/.exec(name)?.[0] ?? 0);
}
