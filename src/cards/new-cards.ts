import type { Card, NewCard } from '../../board-adapter/index.ts';
import type { Finding } from '../checks/findings/finding.ts';
import type { FrozenSettings } from '../config/settings.ts';
import type { CriterionResult } from '../loop/dod.ts';
import { criterionFingerprint } from '../loop/dod.ts';
import { shortHash } from '../system/hash.ts';
import { phrase } from '../system/templates.ts';
import { oneLine } from '../system/text.ts';
import type { CardLabel, FindingKind } from './label.ts';
import { findByFingerprint, tagsFor } from './label.ts';
import type { Move } from './moves.ts';
import { findingText } from './text.ts';

/* The moves that make the loop's own cards. */

export function cardForFinding(
  { title, body, fingerprint }: Pick<Finding, 'title' | 'body' | 'fingerprint'>,
  label: Omit<CardLabel, 'fingerprint'> & { kind: FindingKind },
  place: Pick<NewCard, 'status' | 'priority' | 'depends_on'>,
): Move & { kind: 'create' } {
  return {
    kind: 'create',
    fields: { title, body: findingText(body), tags: tagsFor({ ...label, fingerprint }), ...place },
  };
}

export function cardForCriterion(result: CriterionResult, frozen: FrozenSettings): Move {
  const kind = result.isScore ? 'score' : 'criterion';
  const values = { command: oneLine(result.command, 150), better: frozen.settings.score?.better };
  const finding = {
    title: phrase(`card.${kind}.title`, values),
    body: phrase(`card.${kind}.body`),
    fingerprint: criterionFingerprint(result),
  };
  return cardForFinding(finding, { kind: 'criterion' }, { status: 'todo', priority: 'medium' });
}

/** For each of these tests that has none yet. */
export function cardsForFlakyTests(tests: { id: string; name: string }[], cards: Card[]): Move[] {
  const names = new Map(tests.map(({ id, name }) => [shortHash('flaky', id), name]));
  return [...names]
    .filter(([fingerprint]) => !findByFingerprint(cards, fingerprint))
    .map(([fingerprint, name]) => {
      const words = { title: phrase('card.flaky.title', { name: oneLine(name) }), body: phrase('card.flaky.body') };
      return cardForFinding({ ...words, fingerprint }, { kind: 'flaky' }, { status: 'backlog', priority: 'low' });
    });
}
