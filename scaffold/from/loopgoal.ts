import { basename, join } from 'node:path';
import { findFile } from '../../src/config/documents.ts';
import { CLIENT_NAMES } from '../../src/config/settings.ts';
import { Refusal } from '../../src/system/errors.ts';
import { shellWord } from '../../src/system/text.ts';
import { asMap, asNumber, asText, type ForeignLoop, readForeignYaml } from './foreign-loop.ts';

const PROMPT = /\{task\}|\{prompt\}/;

function textsOf(value: unknown): string[] {
  return [value].flat().filter((item) => typeof item === 'string');
}

function agentOf(config: Record<string, unknown>, needsPerson: string[]): unknown {
  const program = asText(config.command);
  if (!program) return undefined;
  const args = textsOf(config.args);
  const name = CLIENT_NAMES.find((known) => known === basename(program));
  if (name && args.length > 0) {
    needsPerson.push(
      `goal-loop gives ${name} its own flags, so "${args.join(' ')}" was left out. Set model or args in LOOP.md if you need them.`,
    );
  }
  if (name) return name;
  const quoted = (arg: string): string =>
    arg
      .split(PROMPT)
      .map((part) => part && shellWord(part))
      .join('"$brief"') || "''";
  const line = [program, ...args.map(quoted)].join(' ');
  return { command: args.some((arg) => PROMPT.test(arg)) ? `brief=$(cat); ${line}` : line };
}

export function readLoopGoal(from: string): ForeignLoop | undefined {
  const folder = basename(from) === '.loopgoal' ? from : join(from, '.loopgoal');
  const path = findFile(folder, 'config.yaml');
  if (!path) return undefined;
  const config = readForeignYaml(path);
  const goal = asText(config.goal);
  if (!goal) throw new Refusal(`${path} has no goal. Add one, then convert again.`);
  const needsPerson: string[] = [];
  const limits = asMap(config.limits);
  const verify = textsOf(config.verify).flatMap((command) => asText(command) ?? []);
  return {
    tool: 'LoopGoal',
    folder,
    draft: {
      goal,
      verify: verify.length > 0 ? verify : undefined,
      loopSettings: {
        agent: agentOf(asMap(config.agent), needsPerson),
        max_cycles: asNumber('limits.iterations', limits.iterations, needsPerson) || undefined,
        repairs: asNumber('limits.max_retries', limits.max_retries, needsPerson),
      },
    },
    copies: {},
    needsPerson,
  };
}
