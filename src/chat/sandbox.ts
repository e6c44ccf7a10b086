import { accessSync, constants, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { sleep } from '../system/duration.ts';
import { errorCode } from '../system/errors.ts';
import { ifPresent, readCache, statIfPresent, writeAtomic } from '../system/files.ts';
import { newMark } from '../system/process-tree.ts';
import { findRepository, type Repository } from '../system/repository.ts';
import { BEAT_MS, type RelayAnswer, type RelayRequest, readRelay, SILENCE_MS } from './relay.ts';
import { chatText } from './words.ts';

function isSandboxed({ commonDir }: Repository): boolean {
  try {
    accessSync(commonDir, constants.W_OK);
    return false;
  } catch (error) {
    return errorCode(error) === 'EROFS' || errorCode(error) === 'EPERM';
  }
}

async function ask(mailbox: string, request: RelayRequest): Promise<RelayAnswer | undefined> {
  const file = join(mailbox, `${newMark()}.request`);
  const isServed = (): boolean => Date.now() - (statIfPresent(join(mailbox, 'alive'))?.mtimeMs ?? 0) < SILENCE_MS;
  try {
    writeAtomic(file, JSON.stringify(request));
  } catch {
    // A read-only sandbox has no folder to ask through.
    return undefined;
  }
  for (; isServed(); await sleep(BEAT_MS / 20)) {
    const answer = readCache<RelayAnswer>(`${file}.answer`);
    if (answer) return answer;
    ifPresent(() => utimesSync(file, new Date(), new Date()));
  }
  return undefined;
}

/** Where a sandbox keeps one of the chat's commands from writing to git's folder: what to print in its place. */
export async function answerInSandbox(argv: string[]): Promise<RelayAnswer | undefined> {
  const cwd = process.cwd();
  const repository = findRepository(cwd);
  const needsGit = !argv.includes('--help') && !argv.includes('-h') && process.env.GOAL_LOOP_CYCLE === undefined;
  if (!repository || !needsGit || !isSandboxed(repository)) return undefined;
  const relay = readRelay(repository);
  const answer = relay && (await ask(relay.mailbox, { argv, cwd }));
  if (answer) return answer;
  return { stdout: '', stderr: `goal-loop: ${chatText('sandboxed', { folder: repository.commonDir })}\n`, exitCode: 5 };
}
