import type { Command } from 'commander';
import { type DoctorOptions, examine, type Result } from '../../app/doctor/doctor.ts';
import { bold, cyan, dim, green, red, tick, yellow } from '../../app/terminal/style.ts';
import { installedState } from '../../chat/install/state.ts';
import { Interrupted } from '../../system/errors.ts';
import { count } from '../../system/text.ts';
import { withAgentOptions } from '../agent-options.ts';
import { withLoopOptions } from '../options.ts';
import { print, printJson, untilInterrupted } from '../output.ts';
import type { SetExitCode } from '../program.ts';

type Flags = Omit<DoctorOptions, 'installation' | 'signal'> & { json?: boolean };

const AREA_WIDTH = 10;
const INTERRUPTED = 130;

function show({ project, area, status, message, fix }: Result, previous: Result | undefined): void {
  if (project !== null && project !== previous?.project) print(`\n${bold(project)}`);
  const sign = status === 'warning' ? yellow('!') : tick(status === 'ok');
  print(`${sign} ${dim(area.padEnd(AREA_WIDTH))}${message}`);
  if (fix) print(`  ${' '.repeat(AREA_WIDTH)}${cyan('fix:')} ${fix}`);
}

async function doctor(flags: Flags): Promise<number> {
  const checks: Result[] = [];
  try {
    for await (const result of examine({ ...flags, installation: installedState, signal: untilInterrupted() })) {
      if (!flags.json) show(result, checks.at(-1));
      checks.push(result);
    }
  } catch (error) {
    if (error instanceof Interrupted) return INTERRUPTED;
    throw error;
  }
  const faults = checks.filter(({ status }) => status === 'fault').length;
  const warnings = checks.filter(({ status }) => status === 'warning').length;
  if (flags.json) printJson({ ok: faults === 0, faults, warnings, checks });
  else {
    const verdict = faults > 0 ? red(count(faults, 'fault')) : green('No faults');
    const hint = flags.smoke ? '' : dim(" --smoke also tries the agent's sign-in, with one real call.");
    print(`\n${verdict}${warnings > 0 ? `, ${count(warnings, 'warning')}` : ''}.${hint}`);
  }
  return faults > 0 ? 1 : 0;
}

export function define(command: Command, setExitCode: SetExitCode): void {
  withAgentOptions(withLoopOptions(command))
    .option('--smoke', 'also make one real agent call, in a scratch folder')
    .option('--json', 'print JSON')
    .action(async (flags: Flags) => setExitCode(await doctor(flags)));
}
