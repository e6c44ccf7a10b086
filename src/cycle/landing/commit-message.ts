import { basename } from 'node:path';
import type { OpenCycle } from '../../state/subjects/cycles.ts';
import type { Report } from '../../state/verdict.ts';
import { maskSecrets } from '../../system/secrets.ts';
import { phrase } from '../../system/templates.ts';
import { listSome, oneLine } from '../../system/text.ts';

export const CYCLE_TRAILER = 'Goal-Loop-Cycle';
const SUBJECT_BYTES = 72;

/** The card for a red criterion is named for its command, which says nothing of a change. */
export function isCommandTitle(title: string): boolean {
  return title.toLowerCase().includes(phrase('card.criterion.title', { command: '' }).toLowerCase());
}

/** Words for a commit whose agent gave it no summary. */
export function subjectFor(title: string, files: string[]): string {
  return isCommandTitle(title) ? `Change ${listSome(files.map((file) => basename(file))) || 'no file'}` : title;
}

/** The message, then the same in the Conventional Commits form that most commit-msg hooks ask for. */
export function commitMessages(
  project: string,
  { cycle, cards, title }: Pick<OpenCycle, 'cycle' | 'cards' | 'title'>,
  report: Report | undefined,
  files: string[],
): string[] {
  const more = cards.length > 1 ? `, and ${cards.length - 1} more` : '';
  // Masked before it is cut or its first letter is changed, after which a secret is no longer known.
  const summary = oneLine(maskSecrets(report?.summary ?? `${subjectFor(title, files)}${more}`), 1000);
  const subject = oneLine(summary, SUBJECT_BYTES);
  const body = [
    report?.summary && subject !== summary && summary,
    cards.length === 1 && !isCommandTitle(title) && `Card ${cards[0]}: ${oneLine(title, 1000)}`,
    cards.length > 1 && `Cards ${cards.join(', ')}`,
  ];
  const trailers = [
    `Goal-Loop-Project: ${project}`,
    `${CYCLE_TRAILER}: ${cycle}`,
    ...cards.map((card) => `Goal-Loop-Card: ${card}`),
  ];
  const message = (first: string, paragraphs: unknown[]): string =>
    maskSecrets(`${[first, ...paragraphs, trailers.filter(Boolean).join('\n')].filter(Boolean).join('\n\n')}\n`);
  const conventional = oneLine(
    `fix: ${summary.charAt(0).toLowerCase()}${summary.slice(1)}`.replace(/\.$/, ''),
    SUBJECT_BYTES,
  );
  return [
    message(subject, body),
    message(/^\w+(\(.*\))?!?: /.test(subject) && report?.summary ? subject : conventional, []),
  ];
}
