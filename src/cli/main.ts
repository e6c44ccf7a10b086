#!/usr/bin/env node
import { writeSync } from 'node:fs';
import { version } from '../../package.json';
import { isChatHook, readHookCall } from '../chat/hooks/quick.ts';

const NEEDS_WSL =
  'It does not run on Windows itself, since it needs a POSIX shell and signals. Install WSL (wsl --install), then install Node and goal-loop inside it.';

const argv = process.argv.slice(2);

async function runCommand(): Promise<number> {
  // Agents end their development servers by the name `node`.
  process.title = 'goal-loop';
  const byChat = /^(next|done|select|verify|rollback)$/.test(argv[0] ?? '');
  const relayed = byChat && (await (await import('#sandbox')).answerInSandbox(argv));
  if (!relayed) return (await import('#program')).runCli(argv, version);
  process.stdout.on('error', () => {}).write(relayed.stdout);
  process.stderr.write(relayed.stderr);
  return relayed.exitCode;
}

async function main(): Promise<void> {
  if (process.platform === 'win32') {
    writeSync(2, `goal-loop: ${NEEDS_WSL}\n`);
    process.exitCode = 2;
  } else if (argv.length === 1 && (argv[0] === '--version' || argv[0] === '-V')) {
    writeSync(1, `${version}\n`);
  } else if (argv[0] === '--in-sandbox') {
    process.exitCode = 1;
    process.exitCode = await (await import('#sandbox-supervisor')).runSandboxSupervisor(argv.slice(1));
  } else if (argv[0] === '--with-services') {
    process.exitCode = await (await import('#supervisor')).runSupervisor(argv.slice(1));
  } else if (isChatHook(argv)) {
    const call = readHookCall(argv);
    if (!call) return;
    const { answerHook } = await import('#answer');
    process.stdout.on('error', () => {}).write(await answerHook(call));
  } else {
    // Should Node run out of work before the command has ended, that must not read as success.
    process.exitCode = 1;
    process.exitCode = await runCommand();
  }
}

void main();
