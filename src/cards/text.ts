import type { Card } from '../../board-adapter/index.ts';
import { maskSecrets } from '../system/secrets.ts';
import { clipStart, oneLine } from '../system/text.ts';

const FINDING = /^<!-- finding -->\r?\n[\s\S]*^<!-- end of finding -->$/m;
/** One of the loop's notes: a dated line, and the words quoted under it. */
const NOTE = /^\d{4}-\d\d-\d\dT[\d:]{8}Z (?:cycle-\d+|loop): .*(?:\r?\n>.*)*(?:\r?\n)*/gm;
/** A card that is worked on for thousands of cycles must stay small. The ledger and attempts/ have them all. */
const MOST_NOTES = 40;

/** Fenced off by comments, so that what a person adds to the card can be told from it. */
export function findingText(body: string): string {
  return `<!-- finding -->\n${maskSecrets(body)}\n<!-- end of finding -->`;
}

/** The card's body without its finding and without the loop's notes. */
export function ownText({ body }: Card): string {
  return body.replace(FINDING, '').replace(NOTE, '').trim();
}

export function storedFinding({ body }: Card): string | undefined {
  return FINDING.exec(body)?.[0].split('\n').slice(1, -1).join('\n');
}

/** The body with one more note. `by` is `cycle-7` or `loop`. */
export function withNote({ body }: Card, by: string, line: string, words = ''): string {
  const quote = words && `\n${clipStart(words, 600).replace(/^/gm, '> ')}`;
  const note = maskSecrets(`${new Date().toISOString().slice(0, 19)}Z ${by}: ${oneLine(line, 1200)}${quote}`);
  let surplus = (body.match(NOTE)?.length ?? 0) + 1 - MOST_NOTES;
  const kept = surplus > 0 ? body.replace(NOTE, (old) => (surplus-- > 0 ? '' : old)) : body;
  return `${kept.trimEnd()}\n\n${note}`.trimStart();
}

export function hasNoteOf({ body }: Card, cycle: number): boolean {
  return new RegExp(`^\\S+Z cycle-${cycle}: `, 'm').test(body);
}

/** The body with other words of the person's. Its finding and the loop's notes stay. */
export function withOwnText({ body }: Card, text: string): string {
  const notes = body.replace(FINDING, '').match(NOTE) ?? [];
  return [FINDING.exec(body)?.[0], text, ...notes].flatMap((part) => part?.trim() || []).join('\n\n');
}
