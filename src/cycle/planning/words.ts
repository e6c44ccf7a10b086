import type { ReportedCard } from '../../state/verdict.ts';
import { maskSecrets } from '../../system/secrets.ts';
import { codeSpan, count, fenced, oneLine, plain } from '../../system/text.ts';
import type { Proposal } from './weigh.ts';

const indented = (text: string): string => text.replace(/^(?=.)/gm, '   ');

/** A plan as a numbered list, in Markdown that reads well as plain text. */
export function planText(cards: ReportedCard[]): string {
  const items = cards.map(({ title, key, after = [], body, verify }, index) => {
    const facts = [key && `key ${key}`, after.length > 0 && `after ${after.join(', ')}`].filter(Boolean).join('; ');
    const details = [body, verify && `Proof: ${codeSpan(verify)}`].flatMap((text) => (text ? indented(text) : []));
    return [`${index + 1}. ${oneLine(title)}${facts && ` (${oneLine(facts, 1000)})`}`, ...details].join('\n');
  });
  return maskSecrets(plain(items.join('\n')));
}

/** All that the person is asked to agree to. */
export function proposalText({ criteria, cards }: Proposal): string {
  const items = criteria.map(({ command, label, passed, output }) =>
    [
      `- ${codeSpan(command)} (${passed ? 'passes' : 'fails'} now)${label && `: ${oneLine(label)}`}`,
      ...(output ? [indented(fenced(output))] : []),
    ].join('\n'),
  );
  const plan = cards.length > 0 ? [`The plan, in ${count(cards.length, 'card')}:`, planText(cards)] : [];
  return [...plan, 'The Definition of Done:', maskSecrets(plain(items.join('\n')))].join('\n\n');
}
