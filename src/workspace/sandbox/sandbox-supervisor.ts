import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { SandboxManager, type SandboxRuntimeConfig } from '@anthropic-ai/sandbox-runtime';
import { messageOf } from '../../system/errors.ts';
import { runProcess } from '../../system/process.ts';
import { HAS_PROC } from '../../system/process-id.ts';
import { shellWord } from '../../system/text.ts';
import { allowsEveryLocalPort, forwarderLines, reachedDirectly, withLoopbackNames } from './loopback.ts';
import { INSIDE, type Rules } from './rules.ts';
import { HELD_NODE_OPTIONS, NOTE_FILES, type SandboxOrder } from './run.ts';

/*
 * The process that stands between goal-loop and one sandboxed command. The sandbox runtime keeps one set of rules and one
 * proxy for a process, so each command has a process of its own, and what is blocked is known to be that command's.
 */

const MOST_NOTES = 200;

function configOf({ write, readOnly, hidden, shown, hosts, sockets }: Rules, notes: string): SandboxRuntimeConfig {
  return {
    network: {
      allowedDomains: withLoopbackNames(hosts),
      deniedDomains: [],
      allowAllUnixSockets: sockets,
      allowLocalBinding: allowsEveryLocalPort(hosts),
    },
    filesystem: {
      allowWrite: [...write, notes],
      denyWrite: readOnly,
      denyRead: hidden,
      allowRead: shown,
      allowGitConfig: true,
    },
    allowPty: true,
  };
}

/** The runtime sets some variables that goal-loop or the person has a use for. */
function scriptOf({ rules, notes }: SandboxOrder, command: string[]): string {
  const { env } = process;
  const direct = reachedDirectly(rules.hosts, HAS_PROC);
  const variables = {
    [INSIDE]: '1',
    NODE_OPTIONS: env[HELD_NODE_OPTIONS] ?? env.NODE_OPTIONS ?? '',
    TMPDIR: rules.write.includes(env.TMPDIR || '/tmp') || !HAS_PROC ? env.TMPDIR || '/tmp' : join(notes, 'tmp'),
    ...{ NO_PROXY: direct, no_proxy: direct, GIT_OPTIONAL_LOCKS: '0' },
  };
  return [
    ...(HAS_PROC ? forwarderLines(withLoopbackNames(rules.hosts)) : []),
    ...Object.entries(variables).map(([name, value]) => `export ${name}=${shellWord(value)}`),
    ...(env.GIT_CONFIG_PARAMETERS
      ? [`GIT_CONFIG_PARAMETERS="$GIT_CONFIG_PARAMETERS "${shellWord(env.GIT_CONFIG_PARAMETERS)}`]
      : []),
    `unset GIT_TRACE2 ${HELD_NODE_OPTIONS}`,
    `cd ${shellWord(process.cwd())} && : > ${shellWord(join(notes, NOTE_FILES.started))} && exec ${command.map(shellWord).join(' ')}`,
  ].join('\n');
}

/** Runs the command inside, and passes its streams through. Returns its exit code. */
export async function runSandboxSupervisor([written = '', ...command]: string[]): Promise<number> {
  const order: SandboxOrder = JSON.parse(written);
  const { rules, notes } = order;
  const noted = new Set<string>();
  const note = (line: string): void => {
    if (noted.has(line) || noted.size >= MOST_NOTES) return;
    noted.add(line);
    writeFileSync(join(notes, NOTE_FILES.blocked), `${line}\n`, { flag: 'a' });
  };
  try {
    const script = scriptOf(order, command);
    // The runtime puts placeholder files into the folder that it is started in, where they would join the step.
    for (const name of ['tmp', 'start']) mkdirSync(join(notes, name), { recursive: true });
    process.chdir(join(notes, 'start'));
    const refuseHost = async ({ host, port }: { host: string; port: number | undefined }): Promise<boolean> => {
      note(`host ${host}:${port}`);
      return false;
    };
    await SandboxManager.initialize(configOf(rules, notes), refuseHost, true);
    SandboxManager.getSandboxViolationStore().subscribe((all) => note(all.at(-1)?.line ?? ''));
    const { exitCode } = await runProcess('/bin/sh', ['-c', await SandboxManager.wrapWithSandbox(script, '/bin/sh')], {
      env: Object.fromEntries(rules.unset.map((name) => [name, undefined])),
      input: process.stdin,
      keepBytes: 0,
      leaveChildren: true,
      onOutput: (chunk, stream) => process[stream].write(chunk),
    });
    return exitCode;
  } catch (error) {
    process.stderr.write(`${messageOf(error)}\n`);
    return 1;
  } finally {
    process.stdin.destroy();
    await SandboxManager.reset();
  }
}
