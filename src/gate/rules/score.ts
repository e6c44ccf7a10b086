import { basename } from 'node:path';
import type { ScoreSettings } from '../../anchor/settings.ts';
import { amountOf, gain, measureScore, rounded } from '../../checks/score.ts';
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

/** The step beats the best score, or turns a check green. */
export const score: Rule = async (submission) => {
  const settings = submission.pin.settings.score;
  if (!settings || !submission.score) return [];
  const edits = await yardstickEdits(submission, settings);
  const reading = await measureScore(settings, submission.after.afresh(asOverlay(edits)));
  if ('problem' in reading) {
    const message = phrase('score.problem', { command: settings.run, problem: reading.problem });
    return [objection(message, { detail: reading.output, repairable: reading.problem !== 'timed out' })];
  }
  const measured: GateFinding = { kind: 'score', score: reading };
  const { best, noise } = submission.score;
  const least = Math.max(noise, reading.noise, settings.minGain ? amountOf(settings.minGain, best) : 0);
  // Rounded, since 0.3 - 0.2 is a little less than 0.1.
  const gained = rounded(gain(settings, best, reading.value), 12);
  const files = listPaths(edits);
  if ((gained <= 0 || gained < rounded(least, 12)) && !(await whatTurnedGreen(submission))) {
    const values = { value: rounded(reading.value), best: rounded(best), least: rounded(least), files };
    return [measured, objection(phrase('score.no-gain', values), { free: true })];
  }
  // From now on the edited yardstick is the old one, and the next step would collect the difference.
  const asEdited = edits.length > 0 ? await measureScore(settings, submission.after) : reading;
  if ('problem' in asEdited || Math.abs(asEdited.value - reading.value) > Math.max(noise, reading.noise))
    return [measured, doubt('score.yardstick', { command: settings.run, files })];
  return [measured];
};
