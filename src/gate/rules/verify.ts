import { phrase } from '../../system/templates.ts';
import { clipStart } from '../../system/text.ts';
import { objection, type Rule } from '../findings.ts';
import { failures } from '../test-results.ts';

/** A command that passed before the step still passes. */
export const verify: Rule = async ({ pin, before, after }) => {
  const { verify: commands, tests } = pin.settings;
  for (const command of tests ? [...commands, tests.run] : commands) {
    if (!before.passed[command]) continue;
    const { passed, ending, output } = await after.run(command);
    if (passed) continue;
    // Where tests are to blame, the ratchet says which.
    if (command === tests?.run && before.report && failures((await after.tests())?.report).length > 0) continue;
    const message = phrase('verify.red', { command, timedOut: ending === 'timeout' });
    return [objection(message, { detail: clipStart(output, 3000), repairable: true })];
  }
  return [];
};
