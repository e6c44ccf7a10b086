import type { GateFinding } from '../../gate/findings.ts';
import { objection } from '../../gate/findings.ts';
import { git } from '../../system/git.ts';
import { phrase } from '../../system/templates.ts';
import type { StepContext } from '../verdict.ts';

const COMMITS_LOOKED_AT = 12;

/** An agent may take a step back. One that then goes back once more, to files that the branch has had, is going in circles. */
export async function goesInCircles({ loop, worker, start, step }: StepContext): Promise<GateFinding[]> {
  const { keptSteps } = loop.ledger.read();
  if (
    step.changes.length === 0 ||
    !worker.workspace.inGit ||
    !keptSteps.slice(0, -1).some(({ tree }) => tree === step.tree)
  )
    return [];
  const log = await git(loop.root, [
    'log',
    `-${COMMITS_LOOKED_AT}`,
    '--first-parent',
    '--no-show-signature',
    '--format=%H %T',
    start.base,
    '--',
  ]);
  const [[tip, tipsTree] = [], ...earlier] = log.split('\n').map((line) => line.split(' '));
  // Where a person has reverted the work, it is right to do it again.
  const wentBack = tip === keptSteps.at(-1)?.commit && earlier.some(([, tree]) => tree === tipsTree);
  return wentBack ? [objection(phrase('step.earlier-tree'))] : [];
}
