import type { Card } from '../../../board-adapter/index.ts';
import { mainRuleOf } from '../../cards/groups.ts';
import { labelOf } from '../../cards/label.ts';
import { cardSettingsOf } from '../../cards/settings.ts';
import { ownText, storedFinding } from '../../cards/text.ts';
import type { LoopState } from '../../state/state.ts';
import { renderTemplate } from '../../system/templates.ts';
import { clip, codeSpan, count, fenced, oneLine } from '../../system/text.ts';
import type { Subject } from './subject.ts';

/** The findings of a group share this room. Each gets enough to name its first line. */
const FINDING_BYTES = { all: 20_000, least: 200, most: 1200 };

/** The linter's totals for the first card's rule, and its own command to fix that. */
export function totalsValues(card: Card, { assessment }: Subject): object | undefined {
  const all = assessment?.findings.filter(({ rules }) => rules) ?? [];
  const own = all.find(({ fingerprint }) => fingerprint === labelOf(card).fingerprint);
  const rule = own && mainRuleOf(own);
  if (!rule || (all.length === 1 && !own.fix)) return undefined;
  const sum = (counts: number[]): number => counts.reduce((total, each) => total + each, 0);
  const ofRule = all.flatMap(({ rules }) => rules?.[rule] ?? []);
  return {
    all: `${count(sum(all.flatMap(({ rules = {} }) => Object.values(rules))), 'diagnostic')} in ${count(all.length, 'file')}`,
    ofRule: `${sum(ofRule)} in ${count(ofRule.length, 'file')}`,
    rule: codeSpan(oneLine(rule, 80)),
    fix: own.fix && codeSpan(own.fix),
  };
}

/** The section on the other cards of the group. It comes on top of the brief's usual size. */
export function groupText({ opening, others = [], assessment }: Subject, state: LoopState, chat: boolean): string {
  if (others.length === 0) return '';
  const bodies = new Map(assessment?.findings.map(({ fingerprint, body }) => [fingerprint, body]));
  const room = Math.min(
    FINDING_BYTES.most,
    Math.max(FINDING_BYTES.least, Math.floor(FINDING_BYTES.all / others.length)),
  );
  const cards = others.map((card) => {
    const { fingerprint } = labelOf(card);
    const found = fingerprint ? (bodies.get(fingerprint) ?? storedFinding(card) ?? '') : '';
    const { verify } = cardSettingsOf(card, state);
    // What to do about a finding has been said for the first card.
    const output = found.slice(Math.max(0, found.indexOf('```')));
    return {
      id: card.id,
      title: fingerprint ? codeSpan(card.title) : card.title,
      text: ownText(card),
      finding: Buffer.byteLength(output) > room ? fenced(clip(output.replace(/^`+\n/, ''), room)) : output,
      check: verify && codeSpan(verify),
    };
  });
  const values = { cards, chat, count: opening.cards.length, ids: opening.cards.join(', '), first: opening.cards[0] };
  return renderTemplate('group.md', { ...values, areTasks: opening.group === 'tasks' }).trim();
}
