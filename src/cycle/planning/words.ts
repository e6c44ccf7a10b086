import { cardNamed } from '../../cards/reported.ts';
import type { ReportedCard, Requirement } from '../../state/verdict.ts';
import { maskSecrets } from '../../system/secrets.ts';
import { phrase } from '../../system/templates.ts';
import { codeSpan, count, fenced, listSome, oneLine, plain } from '../../system/text.ts';
import type { Proposal } from './weigh.ts';

const indented = (text: string): string => text.replace(/^(?=.)/gm, '   ');

/** A plan as a numbered list, in Markdown that reads well as plain text. */
export function planText(cards: ReportedCard[]): string {
  const items = cards.map(({ title, key, after = [], body, verify, mayEditTests }, index) => {
    const facts = [key && `key ${key}`, after.length > 0 && `after ${after.join(', ')}`].filter(Boolean).join('; ');
    const details = [
      body,
      verify && `Proof: ${codeSpan(verify)}`,
      mayEditTests && phrase('proposal.may-edit-tests'),
    ].flatMap((text) => (text ? indented(text) : []));
    return [`${index + 1}. ${oneLine(title)}${facts && ` (${oneLine(facts, 1000)})`}`, ...details].join('\n');
  });
  return maskSecrets(plain(items.join('\n')));
}

/** With the number of its card in the plan. */
export function requirementWords({ text, card = '', leftOut }: Requirement, cards: ReportedCard[]): string {
  const place = cards.indexOf(cardNamed(card, cards, []) as ReportedCard) + 1;
  const cover = place > 0 ? `card ${place}` : `card ${oneLine(card)} on the board`;
  return `${oneLine(text, 600)} (${leftOut ? `left out: ${oneLine(leftOut, 600)}` : cover})`;
}

export function callsWords(calls: number): string {
  return `Expect about ${count(calls, 'call')} of the agent, and more for repairs and the review.`;
}

/** All that the person is asked to agree to. */
export function proposalText({
  criteria,
  cards,
  requirements = [],
  services = [],
  hosts = [],
  calls,
}: Proposal): string {
  const items = criteria.map(({ command, label, passed, output }) =>
    [
      `- ${codeSpan(command)} (${passed ? 'passes' : 'fails'} now)${label && `: ${oneLine(label)}`}`,
      ...(output ? [indented(fenced(output))] : []),
    ].join('\n'),
  );
  const plan = cards.length > 0 ? [`The plan, in ${count(cards.length, 'card')}:`, planText(cards)] : [];
  const block = (heading: string, lines: string[]): string[] =>
    lines.length > 0 ? [heading, maskSecrets(plain(lines.join('\n')))] : [];
  return [
    ...block(
      'What the goal asks:',
      requirements.map((each) => `- ${requirementWords(each, cards)}`),
    ),
    ...plan,
    ...(calls ? [callsWords(calls)] : []),
    ...block(
      'Started for the checks and the reviewer:',
      services.map(({ start, ready }) => `- ${codeSpan(start)}, until ${codeSpan(ready)} passes`),
    ),
    ...(hosts.length > 0 ? [phrase('proposal.hosts', { hosts: listSome(hosts) })] : []),
    ...block('The Definition of Done:', items),
  ].join('\n\n');
}
