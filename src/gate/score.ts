import { basename } from 'node:path';
import { amountOf, gain, measureScore, rounded } from '../checks/score.ts';
import { phrase } from '../system/templates.ts';
import { changesToChecks } from './file-roles.ts';
import { oldForms } from './old-forms.ts';
import { commandsTurnedGreen, type Rule, turnedGreen } from './submission.ts';

export const score: Rule = async (submission, remarks) => {
  const settings = submission.pin.settings.score;
  if (!settings || !submission.score) return undefined;
  // The score must not come from an edit to the package script that measures it.
  const manifests = changesToChecks(submission).filter(({ path }) => basename(path) === 'package.json');
  const scripts = submission.inGit ? await oldForms(submission, manifests) : new Map();
  const reading = await submission.replay(scripts, ({ context }) => measureScore(settings, context));
  if ('problem' in reading) {
    const message = phrase('score.problem', { command: settings.run, problem: reading.problem });
    return { message, detail: reading.output, repairable: reading.problem !== 'timed out' };
  }
  remarks.score = reading;
  const { best, noise } = submission.score;
  const least = Math.max(noise, reading.noise, settings.minGain ? amountOf(settings.minGain, best) : 0);
  const gained = gain(settings, best, reading.value);
  if (gained > 0 && gained >= least) return undefined;
  if ((await turnedGreen(submission)).length > 0 || (await commandsTurnedGreen(submission)).length > 0)
    return undefined;
  const values = { value: rounded(reading.value), best: rounded(best), least: rounded(least) };
  return { message: phrase('score.no-gain', values), free: true };
};
