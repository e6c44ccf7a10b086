import { delimiter } from 'node:path';
import { missingProgram } from '../src/checks/programs.ts';
import { SOURCE_WORDS } from '../src/config/goal-settings.ts';
import { AGENT_NAMES } from '../src/config/settings.ts';
import { readAmount, readPattern } from '../src/config/values.ts';
import { Refusal } from '../src/system/errors.ts';
import { oneLine } from '../src/system/text.ts';
import type { ScaffoldOptions } from './options.ts';

function refuse(flag: string, value: string, fix: string): never {
  throw new Refusal(`${flag} cannot be ${JSON.stringify(oneLine(value, 80))}. ${fix}`);
}

export function sourceWords(discovery: string): string[] {
  return discovery
    .toLowerCase()
    .split(/[\s,]+/)
    .filter(Boolean);
}

/** The sentence for a command whose program is not installed, if this is one. */
export function notInstalled(command: string, cwd: string): string | undefined {
  const program = missingProgram(command, cwd, process.env.PATH ?? '');
  if (!program) return undefined;
  const local = !missingProgram(command, cwd, `${process.env.PATH}${delimiter}node_modules/.bin`);
  const fix = local ? `Write npx ${program}.` : 'Install it, or give a shell command that can run here.';
  return `"${oneLine(command, 80)}" needs ${program}, which is not installed. ${fix}`;
}

function verifyCommands({ cwd, dod, tests, verify, score, agentCmd, acp }: ScaffoldOptions): void {
  const flags = {
    '--dod': dod,
    '--tests': tests,
    '--verify': verify,
    '--score': score,
    '--agent-cmd': agentCmd,
    '--acp': acp,
  };
  for (const [flag, commands = []] of Object.entries(flags)) {
    for (const command of [commands].flat()) {
      if (command.trim() === '') refuse(flag, command, 'Give a shell command.');
      const problem = notInstalled(command, cwd);
      if (problem) throw new Refusal(`${flag} ${problem}`);
    }
  }
}

function verifyScore({ score, better, scoreGoal }: ScaffoldOptions): void {
  if (score === undefined) {
    if (better === undefined && scoreGoal === undefined) return;
    const flag = better === undefined ? '--score-goal' : '--better';
    throw new Refusal(`${flag} needs a score. Add --score with a command that prints a number.`);
  }
  if (better === undefined) throw new Refusal('--score needs a direction. Add --better lower or --better higher.');
  if (!/^(lower|higher)$/i.test(better)) refuse('--better', better, 'Give lower or higher.');
  if (scoreGoal === undefined) return;
  const goal = readAmount(scoreGoal.trim());
  if (!goal) refuse('--score-goal', scoreGoal, 'Give a score such as 120, or a gain such as 30%.');
}

/** The documents are validated too, but a mistake in a flag should be told by the flag's name. */
export function verifyFlags(options: ScaffoldOptions): void {
  const { goal, goalFile, plan, from, agent, agentCmd, discovery, target = [], protect = [] } = options;
  if (goal !== undefined && goalFile !== undefined) throw new Refusal('Give --goal or --goal-file, not both.');
  if (goal === undefined ? (from ?? goalFile ?? plan) === undefined : goal.trim() === '') {
    throw new Refusal('There is no goal. Say what should be true, as in --goal "Get the tests green".');
  }
  if (agent !== undefined && agentCmd !== undefined) throw new Refusal('Give --agent or --agent-cmd, not both.');
  if (options.acp !== undefined && (agent ?? agentCmd) !== undefined)
    throw new Refusal('--acp names the agent. Leave out --agent and --agent-cmd.');
  if (agent !== undefined && !AGENT_NAMES.some((name) => name === agent.toLowerCase())) {
    refuse('--agent', agent, `Give one of ${AGENT_NAMES.join(', ')}, or any command with --agent-cmd.`);
  }
  if (discovery !== undefined) {
    const words = sourceWords(discovery);
    const known = words.length > 0 && words.every((word) => SOURCE_WORDS.includes(word));
    if (!known || (words.includes('none') && words.length > 1)) {
      refuse('--discovery', discovery, 'Give none, or some of tests, diagnostics and todo with commas between.');
    }
  }
  for (const [flag, patterns] of Object.entries({ '--target': target, '--protect': protect })) {
    const bad = patterns.find((pattern) => !readPattern(pattern.trim()));
    if (bad !== undefined) refuse(flag, bad, 'Give a glob such as "src/**", or a /regex/ that compiles.');
  }
  verifyScore(options);
  verifyCommands(options);
}
