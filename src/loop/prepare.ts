import { join } from 'node:path';
import { InfraError, RETRY } from '../system/errors.ts';
import type { ProjectCopy } from '../workspace/copy/project-copy.ts';
import { PrivateWorkspace } from '../workspace/private-workspace.ts';
import type { Loop } from './loop.ts';
import { sandboxOf } from './sandbox.ts';
import { despiteOutages } from './wait-out.ts';
import type { Worker } from './worker.ts';

/** Makes a copy ready to run on the files that it has. Returns why it is not, where the project's files are at fault. */
export function prepareCopy(
  loop: Loop,
  { env, signal, onCheck, ref }: Worker,
  copy: ProjectCopy,
  { withSetup }: { withSetup: boolean },
): Promise<string | undefined> {
  const { dir, setup, checkTimeoutMs: timeoutMs } = loop.ledger.read().frozen.settings;
  const { root } = copy;
  const context = { root, cwd: join(root, dir), env, signal, onCheck, timeoutMs, sandbox: () => sandboxOf(loop, root) };
  // The checkout has had whatever `setup` does, and the copy takes after it.
  const preparation = { dir, setup: withSetup && ref.kind === 'private' ? setup : undefined };
  return despiteOutages(loop, signal, () => copy.prepare(preparation, context));
}

/** With workers on other machines, only commit hooks run in an agent's workspace here. */
async function runsHere({ executor }: Worker, workspace: PrivateWorkspace): Promise<boolean> {
  return executor.isLocal || (await workspace.committer.hooks()).length > 0;
}

/** Makes an agent's workspace ready for a new step. It must be on its commit, with no changes. */
export async function prepareForStep(loop: Loop, worker: Worker): Promise<void> {
  const { workspace } = worker;
  if (!(workspace instanceof PrivateWorkspace)) return;
  await workspace.copy.copyRefs();
  await workspace.copy.restoreHooks();
  if (!(await runsHere(worker, workspace))) return;
  const problem = await prepareCopy(loop, worker, workspace.copy, { withSetup: true });
  if (problem) throw notReadyError(problem);
}

/** For a step that is in the files, and may have been moved onto other workers' dependencies. The gate judges the step's own. */
export async function followPackages(loop: Loop, worker: Worker): Promise<void> {
  const { workspace } = worker;
  if (workspace instanceof PrivateWorkspace && (await runsHere(worker, workspace)))
    await prepareCopy(loop, worker, workspace.copy, { withSetup: false });
}

export function notReadyError(problem: string): InfraError {
  return new InfraError(`${problem}\nNo check can run on the branch until that is mended.`, RETRY);
}
