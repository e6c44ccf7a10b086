import { rmSync } from 'node:fs';
import { resolve } from 'node:path';
import { type Command, InvalidArgumentError, Option } from 'commander';
import type { GoalOptions } from '../../../scaffold/scaffold.ts';
import { runDetached } from '../../app/detach.ts';
import { type Loop, openLoop } from '../../loop/loop.ts';
import { type LoopChoice, selectorOf } from '../../state/locate.ts';
import { inStore } from '../../state/store.ts';
import { formatDuration } from '../../system/duration.ts';
import { Refusal } from '../../system/errors.ts';
import { readIfPresent, statIfPresent, writeAtomic } from '../../system/files.ts';
import { withAgentOptions } from '../agent-options.ts';
import { type ForegroundOptions, runInForeground } from '../foreground.ts';
import { portNumber, wholeNumber, withLoopOptions } from '../options.ts';
import { print, printJson, warn } from '../output.ts';
import type { SetExitCode } from '../program.ts';
import { overridesOf, type PaceFlags, withPaceOptions } from '../run-options.ts';
import { withScaffoldOptions } from '../scaffold-options.ts';

type Flags = Omit<ForegroundOptions, 'overrides'> &
  LoopChoice &
  PaceFlags &
  GoalOptions & { detach?: boolean; serve?: boolean; port?: number; urlFile?: string };

const MOST_WORKERS = 32;
const GOAL_FLAGS = [
  'dod',
  'tests',
  'verify',
  'target',
  'protect',
  'score',
  'better',
  'scoreGoal',
  'allowTestEdits',
  'discovery',
  'seedBacklog',
] as const;
const PASSED_ON = [
  'agent',
  'agentCmd',
  'acp',
  'sandbox',
  'reviewerCmd',
  'model',
  'mode',
  'maxCycles',
  'maxCost',
  'breaker',
  'base',
  'includeDirty',
  'yes',
  'pr',
  'worktree',
  'workers',
  'temporal',
  'exchange',
  'serve',
  'port',
] as const;
const DURATIONS = ['interval', 'cycleTimeout', 'maxRuntime'] as const;

const flagOf = (name: string): string => `--${name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;

function workerCount(text: string): number {
  if (wholeNumber(text) > MOST_WORKERS) throw new InvalidArgumentError(`Give at most ${MOST_WORKERS}.`);
  return wholeNumber(text);
}

function flagsForChild(flags: Flags): string[] {
  return [
    ...PASSED_ON.filter((name) => flags[name] !== undefined).map((name) => {
      const value = flags[name];
      if (typeof value === 'boolean') return flagOf(value ? name : `no-${name}`);
      return `${flagOf(name)}=${value === 0 && name !== 'port' ? 'none' : value}`;
    }),
    ...DURATIONS.filter((name) => flags[name] !== undefined).map(
      (name) => `${flagOf(name)}=${name === 'maxRuntime' && !flags[name] ? 'none' : formatDuration(flags[name] ?? 0)}`,
    ),
  ];
}

async function loopToRun(flags: Flags): Promise<Loop> {
  if ((flags.goal ?? flags.goalFile ?? flags.plan) === undefined) {
    const stray = GOAL_FLAGS.find((name) => flags[name] !== undefined);
    if (stray)
      throw new Refusal(
        `${flagOf(stray)} describes a new loop, so it needs --goal. To change this one, edit its LOOP.md.`,
      );
    return openLoop(flags);
  }
  const { scaffold, scaffoldLines } = await import('../../../scaffold/scaffold.ts');
  const result = await scaffold({ ...flags, cwd: process.cwd() });
  for (const warning of result.warnings) warn(warning);
  if (!flags.json) print(`${scaffoldLines(result, process.cwd(), false).join('\n')}\n`);
  return openLoop({ anchorDir: result.anchor });
}

async function serve(loop: Loop, { port, json, urlFile }: Flags): Promise<{ close(): Promise<void> }> {
  const { startServer } = await import('../../web/server/server.ts');
  const server = await startServer({ cwd: loop.root, anchorDir: loop.anchor, port });
  if (urlFile) writeAtomic(urlFile, server.url, 0o600);
  else print(json ? JSON.stringify({ type: 'serve', url: server.url }) : server.url);
  return server;
}

async function detach(loop: Loop, flags: Flags): Promise<void> {
  // The URL's token grants what is the person's, so it must not reach the log, which the agent may read.
  const urlFile = inStore(loop.store, 'dashboardUrl');
  try {
    const { pid, logFile, output } = await runDetached(loop, [...flagsForChild(flags), `--url-file=${urlFile}`]);
    const [url, select] = [readIfPresent(urlFile), selectorOf(loop)];
    const next = `Running in the background (pid ${pid}).\n  Watch: goal-loop log${select} --follow\n  Stop:  goal-loop stop${select}`;
    if (flags.json) printJson({ project: loop.project, pid, log: logFile, url });
    else print([url, `${output.split('\n\n')[0]}\n`, next].filter(Boolean).join('\n'));
  } finally {
    rmSync(urlFile, { force: true });
  }
}

async function run(name: string | undefined, given: Flags): Promise<number> {
  if (name !== undefined && (given.project ?? name) !== name)
    throw new Refusal(`Both ${name} and ${given.project} were named. Give one project.`);
  const flags = { ...given, project: name ?? given.project };
  if (flags.includeDirty && (flags.worktree || flags.temporal || (flags.workers ?? 1) > 1)) {
    throw new Refusal(
      '--include-dirty commits your changes, while --worktree and --workers leave your checkout alone. Choose one.',
    );
  }
  if (flags.agentCmd?.trim() === '')
    throw new Refusal('--agent-cmd is empty. Give a shell command that reads the brief on stdin.');
  if (flags.reviewerCmd?.trim() === '')
    throw new Refusal('--reviewer-cmd is empty. Give a shell command that reads the brief on stdin.');
  if (Boolean(flags.temporal?.trim()) !== Boolean(flags.exchange?.trim()) || flags.temporal === '')
    throw new Refusal(
      '--temporal and --exchange go together. Give the address of Temporal, and an empty git repository that every machine can push to.',
    );
  // A detached runner starts in another folder.
  if (flags.exchange && statIfPresent(flags.exchange)) flags.exchange = resolve(flags.exchange);
  if (flags.port !== undefined && !flags.serve) throw new Refusal('--port is for the dashboard. Add --serve.');
  const loop = await loopToRun(flags);
  if (!flags.detach) {
    const server = flags.serve ? await serve(loop, flags) : undefined;
    return runInForeground(loop, { ...flags, overrides: overridesOf(flags) }).finally(() => server?.close());
  }
  await detach(loop, flags);
  return 0;
}

export function define(command: Command, setExitCode: SetExitCode): void {
  withAgentOptions(withLoopOptions(command.argument('[name]', 'the project, where there is more than one')))
    .option('--model <model>', "the agent's model")
    .option('--reviewer-cmd <command>', 'any shell command that reviews the diff: it ends its reply with its findings')
    .option('--detach', 'run in the background, beyond this terminal')
    .option('--worktree', 'work in a private copy of the project, as a new loop does')
    .option('--no-worktree', 'work in your checkout')
    .option('--workers <n>', 'run this many agents at once, each in its own copy', workerCount)
    .option('--temporal <address>', 'run turns and checks on the machines that run `goal-loop worker`')
    .option('--exchange <url>', 'with --temporal: a git repository for the code to travel through')
    .option('--serve', 'open the dashboard too')
    .option('--port <port>', "the dashboard's port; 0 picks one", portNumber)
    .addOption(new Option('--url-file <file>').hideHelp())
    .option('--base <ref>', "where the loop's branch starts (default: HEAD)")
    .option('--include-dirty', 'work in your checkout, and commit your uncommitted changes first')
    .option('--yes', 'accept the plan and the criteria that the agent proposes')
    .option('--pr', "push the loop's branch, keep a pull request, and work on its failing checks and its comments")
    .option('--json', 'print an event a line');
  withPaceOptions(command.optionsGroup('Pace and limits:'), { removable: true });
  withScaffoldOptions(command.optionsGroup('To scaffold and run in one:'));
  command.action(async (name: string | undefined, flags: Flags) => setExitCode(await run(name, flags)));
}
