import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import type { LoopChoice } from '../state/locate.ts';
import type { LoopPaths } from '../state/paths.ts';
import { besideStores } from '../state/store.ts';
import { startDetached } from '../system/detached.ts';
import { readCache, statIfPresent, writeAtomic } from '../system/files.ts';
import { withLock } from '../system/lock.ts';
import { isAlive, type ProcessId } from '../system/process-id.ts';
import type { Repository } from '../system/repository.ts';

/*
 * Codex's sandbox makes git's folder read-only, and its hooks run outside it. So its before-tool hook starts a relay,
 * which runs the chat's commands when they ask for it through a temporary folder. The hook cannot simply run the
 * command itself: in `edit && goal-loop done` it would judge the step before the edit.
 */

export const CHAT_COMMANDS: string[] = ['next', 'done', 'select', 'verify', 'rollback'];

/** Each side touches a file while it lives, since neither can see the other's process. */
export const BEAT_MS = 500;
export const SILENCE_MS = 15_000;
const MAILBOX_PREFIX = 'goal-loop-relay-';

export interface Relay {
  mailbox: string;
  chat: string;
  process: ProcessId;
}

export interface RelayRequest {
  argv: string[];
  cwd: string;
}

export interface RelayAnswer {
  stdout: string;
  stderr: string;
  exitCode: number;
}

export function choiceOf(args: string[], cwd: string): LoopChoice {
  const option = (name: string): string | undefined => {
    const at = args.findLastIndex((arg) => arg === name || arg.startsWith(`${name}=`));
    return args[at] === name ? args[at + 1] : args[at]?.slice(name.length + 1);
  };
  return { project: option('--project'), anchorDir: option('--anchor-dir'), cwd };
}

const relayFile = (repository: Repository): string => besideStores({ repository }, 'relay');

export function readRelay(repository: Repository): Relay | undefined {
  const relay = readCache<Relay>(relayFile(repository));
  return relay && basename(relay.mailbox).startsWith(MAILBOX_PREFIX) && statIfPresent(relay.mailbox)
    ? relay
    : undefined;
}

export function openRelay(repository: Repository, chat: string): void {
  withLock(besideStores({ repository }, 'relayLock'), () => {
    const known = readRelay(repository);
    if (known && isAlive(known.process)) return writeAtomic(join(known.mailbox, 'wanted'), '');
    const mailbox = mkdtempSync(join(tmpdir(), MAILBOX_PREFIX));
    for (const name of ['wanted', 'alive']) writeAtomic(join(mailbox, name), '');
    const started = startDetached(['hook', 'relay', '--mailbox', mailbox], {
      cwd: repository.root,
      logFile: join(mailbox, 'log'),
    });
    writeAtomic(relayFile(repository), JSON.stringify({ mailbox, chat, process: started } satisfies Relay));
  });
}

/** The relay ends by itself once its folder is gone. */
export function closeRelay({ repository }: LoopPaths, chat: string): void {
  const relay = repository && readRelay(repository);
  if (relay?.chat === chat) rmSync(relay.mailbox, { recursive: true, force: true, maxRetries: 3 });
}
