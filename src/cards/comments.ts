import type { Card } from '../../board-adapter/index.ts';
import type { CodePlace } from '../state/review.ts';
import { maskSecrets } from '../system/secrets.ts';
import { renderTemplate } from '../system/templates.ts';
import { clip, codeSpan, fenced, fileAndLine, oneLine, plain } from '../system/text.ts';
import { findByFingerprint, tagsFor } from './label.ts';
import type { Move } from './moves.ts';
import { record } from './moves.ts';
import { findingText } from './text.ts';

const LINES_AROUND = 8;

/** What a person says of some code. */
export interface Comment {
  /** The same for the same comment, so that it gets one card. */
  fingerprint: string;
  title: string;
  words: string;
  place: CodePlace & { file: string };
  /** The lines that it is about. */
  code: string;
}

/** A line of a file among its neighbours, with their numbers. */
export function codeAround(text: string, line: number): string {
  const numbered = text
    .split(/\r?\n/)
    .map((each, index) => `${index + 1 === line ? '>' : ' '} ${index + 1} | ${clip(each, 160)}`);
  return numbered.slice(Math.max(0, line - 1 - LINES_AROUND), line + LINES_AROUND).join('\n');
}

/** Makes the comment's card, unless that is there. The words are the task, and the code is quoted under them. */
export function planComment({ fingerprint, title, words, place, code }: Comment, cards: Card[]): Move[] {
  if (findByFingerprint(cards, fingerprint)) return [];
  const { file, line, commit } = place;
  const finding = renderTemplate('findings/comment.md', {
    place: codeSpan(fileAndLine(file, line)),
    commit: commit.slice(0, 7),
    code: code && fenced(plain(code)),
  });
  const fields = {
    title: oneLine(maskSecrets(title), 120),
    body: `${findingText(finding.trim())}\n\n${maskSecrets(plain(words))}`,
    tags: tagsFor({ kind: 'comment', fingerprint }),
    status: 'todo',
    priority: 'high',
  };
  return [record({ type: 'commented', fingerprint, place }), { kind: 'create', fields }];
}
