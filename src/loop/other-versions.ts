import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { Timings } from '../checks/progress.ts';
import { CheckResults } from '../checks/results.ts';
import { CheckoutWorkspace } from '../workspace/checkout-workspace.ts';
import { pathsNamedBy } from '../workspace/copy/named-paths.ts';
import type { ProjectCopy } from '../workspace/copy/project-copy.ts';
import { type Survey, surveyCheckout } from '../workspace/copy/survey.ts';
import { coveredBy } from '../workspace/file-stamps.ts';
import { undeclaredPackages } from '../workspace/own/undeclared.ts';
import type { Loop } from './loop.ts';
import { prepareCopy } from './prepare.ts';
import { sandboxOf } from './sandbox.ts';
import { runningOn, type Worker } from './worker.ts';

/** A new workspace may have to build all from nothing. */
const TIMEOUT_FACTOR = 3;

/**
 * Where the agent works in the checkout, a colleague's clone would have the person's files without what agents wrote.
 * A path that a command names is a part of the goal, whoever made it.
 */
function surveyWithoutAgentsFiles(loop: Loop, worker: Worker, { own }: CheckoutWorkspace): Promise<Survey> {
  const request = worker.workspaces.surveyRequest();
  const isNamed = coveredBy(pathsNamedBy(request.commands, loop.root, request.dir));
  const isAgents = coveredBy(own.leftOut.list());
  const since = loop.ledger.read().firstOpenedAt ?? Date.now();
  return surveyCheckout({
    ...request,
    withNamedOutput: true,
    personsVersion: (path) =>
      isAgents(path) && !isNamed(path) ? (own.backups.personsVersion(path) ?? null) : undefined,
    undeclared: (installs) => undeclaredPackages(loop.root, installs, since),
  });
}

/** The workspace that the loop's workers share, the reviewer's, or with `checks` the worker's own for checks. */
export function otherCopy(loop: Loop, worker: Worker, which: 'spare' | 'review' | 'checks' = 'spare'): ProjectCopy {
  const { workspace, workspaces } = worker;
  const root = workspaces.rootOf(which === 'checks' ? `checks-${worker.id}` : which);
  if (!(workspace instanceof CheckoutWorkspace)) return workspaces.copyAt(root);
  let survey: Promise<Survey> | undefined;
  return workspaces.copyAt(root, () => {
    survey ??= surveyWithoutAgentsFiles(loop, worker, workspace);
    return survey;
  });
}

/** The checks on a commit alone, in a copy. With `anew` that keeps nothing of earlier checks. `label` is for the display. */
export async function resultsIn(
  { loop, worker }: { loop: Loop; worker: Worker },
  copy: ProjectCopy,
  commit: string,
  { label, anew }: { label: string; anew?: boolean },
): Promise<CheckResults> {
  const checker = worker.executor.checker(copy, {
    env: worker.env,
    signal: worker.signal,
    sandbox: () => sandboxOf(loop, copy.root),
    onCheck: (command) => worker.onCheck?.(`${command}, ${label}`),
    timings: new Timings(loop.store),
    slowness: TIMEOUT_FACTOR,
  });
  if (anew) await checker.renew();
  const version = { commit, tree: await worker.workspace.treeOf(commit) };
  return new CheckResults(loop.ledger.read().frozen, runningOn(loop, worker, checker), { version });
}

/** Gives an agent the commit in a ready copy, which has no link to the loop's folder, and throws its edits away. */
export function inThrowawayCopy<T>(
  loop: Loop,
  worker: Worker,
  commit: string,
  work: (copy: ProjectCopy) => Promise<T>,
): Promise<T> {
  const copy = otherCopy(loop, worker, 'review');
  return copy.use(async () => {
    try {
      await copy.checkOut(commit);
      await copy.removeLeftovers();
      if (worker.executor.isLocal) await prepareCopy(loop, worker, copy, { withSetup: true });
      for (const link of copy.notes.links.filter((path) => !path.startsWith('../')))
        rmSync(join(copy.root, link), { force: true });
      return await work(copy);
    } finally {
      await copy.remove();
    }
  });
}
