import { rmSync } from 'node:fs';
import { type Command, Option } from 'commander';
import { installHint, isInstalled } from '../../agents/detect.ts';
import { AGENT_NAMES, type AgentName } from '../../config/settings.ts';
import type { Loop } from '../../loop/loop.ts';
import { freeWorkspaces } from '../../runner/start/free-workspaces.ts';
import { LONGEST_TIMER_MS, sleep } from '../../system/duration.ts';
import { Refusal } from '../../system/errors.ts';
import { makeDemo } from '../demo/repository.ts';
import { introLines, whereToLook } from '../demo/tour.ts';
import { runInForeground } from '../foreground.ts';
import { portNumber } from '../options.ts';
import { print, untilInterrupted } from '../output.ts';
import type { SetExitCode } from '../program.ts';

interface Flags {
  agent?: AgentName;
  serve?: boolean;
  port?: number;
}

/** Long enough to read each action as it passes, in a terminal and on the dashboard. */
const STEP_MS = { piped: 0, terminal: 400, dashboard: 3000 };
/** A real agent costs money, and a script that has lost its way must not leave the demo holding. */
const BOUNDS = { real: { maxCycles: 15 }, scripted: { breaker: 2 } };

async function show(loop: Loop, agent: AgentName | undefined): Promise<number> {
  print(introLines(loop, agent).join('\n'));
  const exitCode = await runInForeground(loop, { overrides: agent ? BOUNDS.real : BOUNDS.scripted });
  // Nobody is going to finish this loop.
  await freeWorkspaces(loop, { all: true });
  print(whereToLook(loop).join('\n'));
  return exitCode;
}

async function showWithDashboard(loop: Loop, { agent, port }: Flags): Promise<number> {
  const { startServer } = await import('../../web/server/server.ts');
  const server = await startServer({ cwd: loop.root, port }).catch((error: unknown) => {
    rmSync(loop.root, { recursive: true, force: true });
    throw error;
  });
  try {
    const interrupted = untilInterrupted();
    print(`${server.url}\nOpen that address to watch.\n`);
    const exitCode = await show(loop, agent);
    if (!interrupted.aborted) print(`\nThe dashboard stays up until Ctrl-C: ${server.url}`);
    await sleep(LONGEST_TIMER_MS, interrupted);
    return exitCode;
  } finally {
    await server.close();
  }
}

async function demo(flags: Flags): Promise<number> {
  const { agent, serve, port } = flags;
  if (port !== undefined && !serve) throw new Refusal('--port is for the dashboard. Add --serve.');
  if (agent && !isInstalled({ name: agent }))
    throw new Refusal(`${agent} is not on PATH. Install it (${installHint(agent)}), or leave --agent out.`);
  const stepMs = STEP_MS[serve ? 'dashboard' : process.stdout.isTTY ? 'terminal' : 'piped'];
  const loop = await makeDemo({ agent, stepMs });
  return serve ? showWithDashboard(loop, flags) : show(loop, agent);
}

export function define(command: Command, setExitCode: SetExitCode): void {
  command
    .addOption(new Option('--agent <name>', 'a real agent CLI, in place of the scripted agent').choices(AGENT_NAMES))
    .option('--serve', 'also show the dashboard, until Ctrl-C')
    .option('--port <n>', "the dashboard's port; 0 picks a free one", portNumber)
    .action(async (flags: Flags) => setExitCode(await demo(flags)));
}
