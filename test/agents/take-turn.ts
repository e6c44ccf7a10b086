import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createAgent } from '../../src/agents/index.ts';

/** One turn in a repository from `makeRepo`. The agent gets the repository's bare environment and none of this one. */
export async function takeTurn(repo, choice, request = {}) {
  const actions: string[] = [];
  const logFile = join(repo.outside, 'logs', 'turn.log');
  const nothing = Object.fromEntries(Object.keys(process.env).map((name) => [name, undefined]));
  const result = await createAgent(typeof choice === 'string' ? { name: choice } : choice).run({
    brief: 'Do the step.',
    cwd: repo.dir,
    timeoutMs: 150_000,
    signal: new AbortController().signal,
    logFile,
    onAction: (action) => actions.push(action),
    ...request,
    env: { ...nothing, ...repo.env, ...request.env },
  });
  return { ...result, actions, log: existsSync(logFile) ? readFileSync(logFile, 'utf8') : '' };
}
