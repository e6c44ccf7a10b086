import type { CheckContext, CommandResult } from '../../checks/command.ts';
import { describeListeningFault } from '../../checks/listening.ts';
import { missingProgram } from '../../checks/programs.ts';
import type { CheckResults } from '../../checks/results.ts';
import { measureScore, rounded } from '../../checks/score.ts';
import type { TestReport } from '../../checks/test-report.ts';
import type { FrozenSettings } from '../../config/settings.ts';
import { checkCommands } from '../../loop/step-start.ts';
import { formatDuration } from '../../system/duration.ts';
import { statIfPresent } from '../../system/files.ts';
import { codeSpan, count, oneLine } from '../../system/text.ts';
import { type Diagnosis, fault, ok, warning } from './diagnosis.ts';

const named = (command: string): string => codeSpan(oneLine(command, 120));
const lastLine = (output: string): string => oneLine(output.trim().split('\n').at(-1) ?? '');

function whyItCannotRun(result: CommandResult, { settings }: FrozenSettings): Diagnosis | undefined {
  const { command, ending, exitCode, output } = result;
  if (ending === 'timeout')
    return fault(
      'commands',
      `${named(command)} did not end within ${formatDuration(settings.checkTimeoutMs)}.`,
      'Turn off its watch mode, or raise check_timeout in LOOP.md.',
    );
  const message = `${named(command)} cannot run: ${lastLine(output) || `exit ${exitCode}`}`;
  if (exitCode === 126) return fault('commands', message, 'Make the file executable with chmod +x.');
  if (exitCode === 2 && /^(\/bin\/)?sh: .*syntax error/im.test(output))
    return fault('commands', message, 'Fix the command. It is run by sh, not bash.');
  if (exitCode !== 127) return undefined;
  const fix = `Install what it needs${settings.setup ? ` (${settings.setup})` : ''}, or fix the command`;
  const guards = command === settings.tests?.run || settings.verify.includes(command);
  return guards
    ? fault('commands', message, `${fix}.`)
    : warning('commands', message, `${fix}, unless the goal is to write that.`);
}

function ofTests({ command, durationMs }: CommandResult, report: TestReport | undefined): Diagnosis {
  if (!report)
    return warning(
      'commands',
      `${named(command)} runs, but cannot be read test by test, so goal-loop checks each test file for removed or skipped tests.`,
      'Have it print TAP or write JUnit XML. See docs/test-runners.md in goal-loop.',
    );
  const failing = report.tests.filter(({ status }) => status === 'failed').length;
  const seen = `${count(report.tests.length, 'test')}, ${failing} failing, in ${formatDuration(durationMs)}`;
  if (report.complete) return ok('commands', `${named(command)} is read test by test: ${seen}.`);
  return warning(
    'commands',
    `${named(command)} ended early: ${seen}.`,
    'Turn off its fail-fast option, or fix the crash.',
  );
}

async function tryCommand(command: string, frozen: FrozenSettings, results: CheckResults): Promise<Diagnosis> {
  const { tests, verify } = frozen.settings;
  const result = await results.run(command);
  if (results.known.get(command)?.wasNotReady)
    return fault(
      'commands',
      `${named(command)} cannot run: ${oneLine(result.output, 1500)}`,
      'Mend that, and run goal-loop doctor again.',
    );
  const problem = whyItCannotRun(result, frozen);
  if (problem) return problem;
  const run = results.known.get(command);
  const listeningFault = run && describeListeningFault(run);
  if (listeningFault) return warning('commands', listeningFault, "Please report it, with your test runner's version.");
  if (run?.ranNoTest)
    return warning(
      'commands',
      `${named(command)} runs no test, and so counts as failed.`,
      'Make it find your tests, unless the goal is to write the first.',
    );
  if (command === tests?.run) return ofTests(result, (await results.tests())?.report);
  const time = formatDuration(result.durationMs);
  if (result.passed) return ok('commands', `${named(command)} passes, in ${time}.`);
  if (!verify.includes(command) || frozen.criteria.some((criterion) => criterion.command === command))
    return ok('commands', `${named(command)} runs, in ${time}, and is red: that is the loop's work.`);
  return warning(
    'commands',
    `${named(command)} is red already, and a verify command guards steps only while it is green.`,
    'Fix what it reports, or make it a criterion.',
  );
}

/** With no `results` to run it through, a command is only looked up. */
export async function* examineCommands(
  frozen: FrozenSettings,
  context: Pick<CheckContext, 'cwd' | 'env'>,
  results: CheckResults | undefined,
): AsyncGenerator<Diagnosis> {
  const { score, dir } = frozen.settings;
  if (!statIfPresent(context.cwd)?.isDirectory())
    return yield fault('commands', `LOOP.md says dir: ${dir}, and there is no such folder.`, 'Fix dir in LOOP.md.');
  for (const command of new Set([...checkCommands(frozen), ...(score ? [score.run] : [])])) {
    const program = missingProgram(command, context.cwd, context.env.PATH ?? process.env.PATH ?? '');
    if (program)
      yield fault(
        'commands',
        `${named(command)} needs ${program}, which is not installed.`,
        'Install it, or fix the command.',
      );
    else if (!results) yield ok('commands', `${named(command)} is installed. It is not run while a loop is at work.`);
    else if (command !== score?.run) yield await tryCommand(command, frozen, results);
    else {
      const reading = await measureScore({ ...score, runs: 1 }, results);
      yield 'value' in reading
        ? ok('commands', `${named(command)} scores ${rounded(reading.value)}.`)
        : fault(
            'commands',
            `${named(command)} ${reading.problem}.`,
            'Make it exit 0, with the score as its last number.',
          );
    }
  }
}
