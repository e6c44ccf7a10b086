import { basename } from 'node:path';
import { compareScores, isBetter, isNoWorse } from '../../checks/comparison.ts';
import { amountOf, measurer, measureScore, rounded } from '../../checks/score.ts';
import type { ScoreSettings } from '../../config/settings.ts';
import { phrase } from '../../system/templates.ts';
import { doubt, type GateFinding, objection, type Rule } from '../findings.ts';
import { mayEditTests, type Submission } from '../submission.ts';
import { asOverlay, listPaths, type OldForm, oldForms } from '../test-files/old-forms.ts';
import { whatTurnedGreen } from '../test-results.ts';

/** The step's edits to what does the measuring. Build settings and tests are fair ways to a better score. */
async function yardstickEdits(submission: Submission, { run }: ScoreSettings): Promise<OldForm[]> {
  const measures = ({ path, role, kind, content }: OldForm): boolean => {
    if (kind === 'added') return false;
    if (role === 'settings') return basename(path) === 'package.json';
    if (role === 'test') return run.includes(basename(path)) || /^func Benchmark/m.test(content?.toString() ?? '');
    return role === 'fixture' || role === 'script';
  };
  return mayEditTests(submission) ? [] : (await oldForms(submission)).filter(measures);
}

/** The step beats the code before it, or is no worse where its card is about something else. */
export const score: Rule = async (submission) => {
  const settings = submission.frozen.settings.score;
  if (!settings || !submission.score) return [];
  const edits = await yardstickEdits(submission, settings);
  const isFix = (await whatTurnedGreen(submission)) !== '';
  const mustGain = !isFix && submission.isAboutScore();
  const earlier = { value: submission.score.best, noise: submission.score.noise };
  const now = measurer(settings, submission.after.afresh(asOverlay(edits)));
  const result = await submission.withOldCode((old) =>
    compareScores(
      settings,
      { old: old && measurer(settings, old), now, earlier },
      (mustGain ? isBetter : isNoWorse)(settings),
    ),
  );
  if ('problem' in result) {
    const message = phrase('score.problem', { command: settings.run, problem: result.problem });
    return [objection(message, { detail: result.output, repairable: result.problem !== 'timed out' })];
  }
  const gained = mustGain ? result.answer : result.gain.low > 0;
  const measured: GateFinding = { kind: 'score', score: { ...result.now, old: result.old.value, gained } };
  const files = listPaths(edits);
  if (!result.answer && !isFix) {
    const least = mustGain && settings.minGain && rounded(amountOf(settings.minGain, result.old.value));
    const isClose = result.gain.value > 0 && result.gain.low <= 0;
    const values = {
      value: rounded(result.now.value),
      old: rounded(result.old.value),
      least,
      files,
      isClose,
      pairs: result.pairs,
    };
    return [measured, objection(phrase(mustGain ? 'score.no-gain' : 'score.worse', values), { free: mustGain })];
  }
  // From now on the edited yardstick is the old one, and the next step would collect the difference.
  const asEdited = edits.length > 0 ? await measureScore(settings, submission.after) : result.now;
  const noise = Math.max(earlier.noise, result.now.noise);
  if ('problem' in asEdited || Math.abs(asEdited.value - result.now.value) > noise)
    return [measured, doubt('score.yardstick', { command: settings.run, files }, edits)];
  return [measured];
};
