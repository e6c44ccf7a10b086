import { phrase } from '../../system/templates.ts';
import { failedWith, type GateFinding, has, objection, type Rule } from '../findings.ts';
import { unlessMigrating } from '../migration.ts';
import { failures } from '../test-results.ts';

/** A command that passed before the step still passes, and one that only lacked a test gets no worse. */
export const verify: Rule = async (submission) => {
  const { frozen, before, after } = submission;
  const { verify: commands, tests } = frozen.settings;
  const findings: GateFinding[] = [];
  for (const command of tests ? [...commands, tests.run] : commands) {
    const hadNoTest = before.ranNoTest?.includes(command);
    if (!(before.passed[command] || hadNoTest) || has(findings, 'objection')) continue;
    const { passed, ending, output } = await after.run(command);
    // The ratchet judges what became of the suite's tests.
    const mayRunNone = hadNoTest || command === tests?.run;
    if (passed || (mayRunNone && after.known.get(command)?.ranNoTest)) continue;
    // Where tests are to blame, the ratchet says which.
    if (command === tests?.run && before.report && failures((await after.tests())?.report).length > 0) continue;
    const message = phrase('verify.red', { command, timedOut: ending === 'timeout' });
    const red = objection(message, { ...failedWith(output), repairable: true });
    findings.push(...unlessMigrating(submission, [red], { command }));
  }
  return findings;
};
