import { labelOf } from '../../cards/label.ts';
import { replaceCriterion } from '../../config/edit.ts';
import { criterionFingerprint } from '../../loop/dod.ts';
import { noteSettingsEdits } from '../../loop/frozen-settings.ts';
import type { Loop } from '../../loop/loop.ts';
import { cardsOf } from '../../loop/loop.ts';
import type { OpenCycle } from '../../state/subjects/cycles.ts';
import type { Report } from '../../state/verdict.ts';
import { Refusal } from '../../system/errors.ts';
import { maskSecrets } from '../../system/secrets.ts';
import { phrase } from '../../system/templates.ts';
import { codeSpan, oneLine } from '../../system/text.ts';

/**
 * Writes the corrections of the agent's own criteria into LOOP.md. The cycle is still open, so they wait for the
 * person's `revise` like any edit of the checks. Returns what to say of them.
 */
export function writeCorrections(loop: Loop, open: OpenCycle, report: Report | undefined): string[] {
  const commands = open.frozen.criteria.map(({ command }) => command);
  const corrections = report?.criteria?.filter(({ command }) => !commands.includes(command)) ?? [];
  if (corrections.length === 0) return [];
  const { proposed, lastResults } = loop.ledger.read();
  const own = commands.filter((command) => proposed.includes(command));
  const fingerprints = cardsOf(loop, open).map((card) => labelOf(card).fingerprint);
  const red = own.filter((command) =>
    lastResults?.dod.some((result) => !result.passed && result.command === maskSecrets(command)),
  );
  const likely =
    own.find((command) => fingerprints.includes(criterionFingerprint({ command }))) ??
    (red.length === 1 ? red[0] : undefined);
  const notes = corrections.map(({ command, label, replaces = corrections.length === 1 ? likely : undefined }) => {
    const old = own.find((each) => each === replaces);
    if (!old) return phrase('correction.refused', { command: codeSpan(oneLine(command)) });
    try {
      replaceCriterion(loop.anchor, old, { command, label });
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      return error.message;
    }
    loop.ledger.append({ type: 'corrected', command });
    return phrase('correction.held', { old: codeSpan(oneLine(old)), command: codeSpan(oneLine(command)) });
  });
  noteSettingsEdits(loop, { strict: false });
  return notes;
}
