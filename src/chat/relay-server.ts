import { rmSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { findLoops, locateLoop, realPath } from '../state/locate.ts';
import { isInside, pathsOf } from '../state/paths.ts';
import { inStore } from '../state/store.ts';
import { sleep } from '../system/duration.ts';
import { messageOf, Refusal } from '../system/errors.ts';
import { ifPresent, listIfPresent, readCache, statIfPresent, writeAtomic } from '../system/files.ts';
import { selfCommand } from '../system/installation.ts';
import { runProcess } from '../system/process.ts';
import { isSurelyAlive, type ProcessId } from '../system/process-id.ts';
import { findRepository } from '../system/repository.ts';
import { BEAT_MS, CHAT_COMMANDS, choiceOf, type RelayAnswer, type RelayRequest, readRelay } from './relay.ts';

const POLL_MS = 25;
const CALLER_GONE_MS = 3000;
const IDLE_MS = 30 * 60_000;

const ageOf = (file: string): number => Date.now() - (statIfPresent(file)?.mtimeMs ?? 0);

/** Only a loop that git's folder knows of is served: one made inside the sandbox would run any command outside it. */
function verifyRequest(root: string, { argv, cwd }: RelayRequest): void {
  const place = isInside(root, realPath(cwd)) ? locateLoop(choiceOf(argv, cwd)) : undefined;
  const known =
    place &&
    findLoops(root).some(({ anchor }) => anchor === place.anchor) &&
    statIfPresent(inStore(pathsOf(place).store, 'place'));
  if (!CHAT_COMMANDS.includes(argv[0] ?? '') || !known)
    throw new Refusal(
      `From a sandbox, only ${CHAT_COMMANDS.join(', ')} work, on a loop of ${root} that was scaffolded outside it.`,
    );
}

async function run(root: string, file: string): Promise<RelayAnswer> {
  let child: ProcessId | undefined;
  // Once its caller has gone the command must not fetch the answer. Its job goes on, for the next call to join.
  const watch = setInterval(
    () => child && ageOf(file) > CALLER_GONE_MS && isSurelyAlive(child) && process.kill(child.pid),
    BEAT_MS,
  );
  try {
    const request = readCache<RelayRequest>(file) ?? { argv: [], cwd: root };
    verifyRequest(root, request);
    const [node, bin] = selfCommand();
    const onStart = (id: ProcessId): void => {
      child = id;
    };
    const { stdout, stderr, exitCode } = await runProcess(node, [bin, ...request.argv], {
      cwd: request.cwd,
      leaveChildren: true,
      onStart,
    });
    return { stdout, stderr, exitCode };
  } catch (error) {
    return { stdout: '', stderr: `goal-loop: ${messageOf(error)}\n`, exitCode: 2 };
  } finally {
    clearInterval(watch);
  }
}

/** Serves until the chat's turn ends, or until it has not been wanted for a long while. */
export async function serveRelay(mailbox: string, root: string): Promise<void> {
  const taken = new Set<string>();
  let running = 0;
  for (; statIfPresent(mailbox) && (running > 0 || ageOf(join(mailbox, 'wanted')) < IDLE_MS); await sleep(POLL_MS)) {
    if (ageOf(join(mailbox, 'alive')) > BEAT_MS)
      ifPresent(() => utimesSync(join(mailbox, 'alive'), new Date(), new Date()));
    for (const name of listIfPresent(mailbox).filter((file) => file.endsWith('.request') && !taken.has(file))) {
      taken.add(name);
      running++;
      void run(root, join(mailbox, name)).then((answer) => {
        running--;
        if (statIfPresent(mailbox)) writeAtomic(join(mailbox, `${name}.answer`), JSON.stringify(answer));
      });
    }
  }
  const repository = findRepository(root);
  if (repository && readRelay(repository)?.mailbox === mailbox) rmSync(mailbox, { recursive: true, force: true });
}
