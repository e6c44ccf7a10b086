import { join } from 'node:path';
import { Timings } from '../checks/progress.ts';
import { CheckResults } from '../checks/results.ts';
import { alsoOpening, type Sandbox } from '../sandbox/rules.ts';
import { InfraError } from '../system/errors.ts';
import { statIfPresent } from '../system/files.ts';
import { GitWorkspace } from '../workspace/git-workspace.ts';
import { type ScratchOptions, withScratch } from '../workspace/scratch/checkout.ts';
import { loansFrom, pathsNamedBy, type Withheld } from '../workspace/scratch/loans.ts';
import { redirectedEnv } from '../workspace/scratch/redirect.ts';
import type { TreeStatus } from '../workspace/workspace.ts';
import type { Loop } from './loop.ts';
import { setupMarker, type Worker } from './worker.ts';

/** The working tree that lends its installs and settings, and how its files stand. */
export interface Lending {
  loop: Loop;
  worker: Worker;
  status: TreeStatus;
}

export interface Scratch {
  path: string;
  env: NodeJS.ProcessEnv;
  results: CheckResults;
  withheld: Withheld;
  sandbox(): Sandbox | undefined;
}

/** A new checkout may have to build all from nothing. */
const TIMEOUT_FACTOR = 3;

/** Runs work in a scratch checkout of a commit, where the loop's checks can run. `label` says so on the display. */
export async function inScratch<T>(
  { loop, worker, status }: Lending,
  commit: string,
  { label, ...options }: ScratchOptions & { label: string },
  work: (scratch: Scratch) => Promise<T>,
): Promise<T> {
  const { workspace } = worker;
  if (!(workspace instanceof GitWorkspace)) throw new InfraError('Outside git there is no commit to check out.');
  const state = loop.ledger.read();
  const { criteria, settings } = state.pin;
  const { root } = workspace;
  const commands = [...criteria.map(({ command }) => command), ...(settings.score ? [settings.score.run] : [])];
  const { loans, withheld } = await loansFrom(workspace, status, {
    named: pathsNamedBy(commands, root, settings.dir),
    since: Math.max(state.firstOpenedAt ?? Date.now(), statIfPresent(setupMarker(worker.store))?.mtimeMs ?? 0),
    prepared: worker.ref.kind === 'checkout' ? [] : state.byproducts,
  });
  const there = async (path: string): Promise<T> => {
    const redirect = {
      from: [root, loop.root],
      to: path,
      dir: settings.dir,
      commands,
      home: root,
      sandbox: worker.sandbox(),
    };
    // What is lent is linked to the worker's tree, and tools write their caches through such links.
    const sandbox = (): Sandbox | undefined => {
      const own = alsoOpening(worker.sandbox(), { write: [path] });
      return own && { ...own, guarded: [...own.guarded, join(path, '.git')] };
    };
    const env = { ...worker.env, ...(await redirectedEnv(redirect, worker.env)) };
    const onCheck = (command: string): void => worker.onCheck?.(`${command}, ${label}`);
    const results = new CheckResults(
      state.pin,
      worker.executor.checksIn(
        {
          root: path,
          env,
          signal: worker.signal,
          sandbox,
          onCheck,
          timings: new Timings(loop.store),
          slowness: TIMEOUT_FACTOR,
        },
        true,
      ),
    );
    return work({ path, env, results, withheld, sandbox });
  };
  return withScratch(workspace, commit, loans, there, options);
}
