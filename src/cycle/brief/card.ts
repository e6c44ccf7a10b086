import type { Card } from '../../../board-adapter/index.ts';
import { hasNoFinding, isPersons, isPlanned } from '../../cards/kinds.ts';
import { labelOf } from '../../cards/label.ts';
import { ownText, storedFinding } from '../../cards/text.ts';
import type { CommandResult } from '../../checks/command.ts';
import { excerptOf } from '../../checks/findings/excerpt.ts';
import type { Finding } from '../../checks/findings/finding.ts';
import type { CriterionResult } from '../../loop/dod.ts';
import { criterionFingerprint } from '../../loop/dod.ts';
import type { LoopState } from '../../state/state.ts';
import { maskSecrets } from '../../system/secrets.ts';
import { clip, codeSpan, fenced } from '../../system/text.ts';
import type { Size, Subject } from './subject.ts';

function findingOf(card: Card, { assessment }: Subject): Finding | undefined {
  const findings = [...(assessment?.findings ?? []), assessment?.confirmation?.fault?.finding];
  return findings.find((found) => found && found.fingerprint === labelOf(card).fingerprint);
}

function criterionOf(card: Card, { assessment }: Subject): CriterionResult | undefined {
  return assessment?.criteria.find(
    (result) => !result.isScore && criterionFingerprint(result) === labelOf(card).fingerprint,
  );
}

/** The red check that the card is about. */
export function failedCheckOf(card: Card, subject: Subject): CommandResult | undefined {
  const { opening, results } = subject;
  const finding = findingOf(card, subject);
  const own = criterionOf(card, subject)?.command ?? opening.cardSettings.verify;
  const command = own ?? (finding?.source === 'tests' ? results?.frozen.settings.tests?.run : finding?.check);
  const result = results?.known.get(command ?? '')?.result;
  return result?.passed ? undefined : result;
}

/** `log` is the file with all the output of its red check. */
export function cardValues(
  card: Card,
  subject: Subject,
  { log, state }: { log: string | undefined; state: LoopState },
  size: Size,
): object {
  const fingerprint = labelOf(card).fingerprint;
  const finding = findingOf(card, subject);
  const record = state.cards[card.id];
  // A card that was sent back still has the words of a failure that is gone.
  const isMended =
    !hasNoFinding(card) &&
    (record?.sentBack ?? record?.broke) &&
    !finding &&
    criterionOf(card, subject)?.passed !== false;
  const failure = finding ? undefined : failedCheckOf(card, subject)?.output.trim();
  const found = isMended ? '' : (finding?.body ?? storedFinding(card) ?? '');
  // Cut short, its own fences may be left open.
  const fitted = Buffer.byteLength(found) > size(3000) ? fenced(clip(found, size(3000))) : found;
  const check = finding?.check ?? subject.opening.cardSettings.verify;
  return {
    id: card.id,
    title: fingerprint ? fenced(card.title) : card.title,
    text: isPersons(card) || fingerprint ? ownText(card) : clip(ownText(card), size(2500)),
    finding: [fitted, failure && fenced(maskSecrets(excerptOf(failure, size(2000))))].filter(Boolean).join('\n\n'),
    check: check && !found.includes(check) && check.length < size(1000) && codeSpan(check),
    log: log && codeSpan(log),
    isMended: isMended && subject.assessment !== undefined,
    wantsTest:
      isPlanned(card) &&
      !record?.broke &&
      (state.frozen.settings.tests || state.awaitedCommands) &&
      !subject.opening.cardSettings.research,
    broke: record?.broke && {
      commit: record.broke.commit.slice(0, 7),
      failure: fenced(clip(record.broke.failure, size(2500))),
    },
    isBegun: record?.worked && !record.broke && hasNoFinding(card),
    wasUnchanged:
      !record?.worked && hasNoFinding(card) && !subject.opening.cardSettings.verify && record?.callsWithoutChange,
  };
}
