import { basename } from 'node:path';
import { doubt, type GateFinding, objection } from '../../gate/findings.ts';
import { runGate } from '../../gate/gate.ts';
import { scope } from '../../gate/rules/scope.ts';
import type { Submission } from '../../gate/submission.ts';
import { listPaths } from '../../gate/test-files/old-forms.ts';
import { changesToChecks } from '../../gate/test-files/roles.ts';
import { lostInMerge } from '../../git/merge-losses.ts';
import { changedPaths } from '../../system/git.ts';
import { phrase } from '../../system/templates.ts';
import { listSome, oneLine, shellWord } from '../../system/text.ts';
import type { Change, TreeAtStart } from '../../workspace/workspace.ts';
import type { StepContext } from '../verdict.ts';

/** Stands among a step's `questioned` lines once it has been asked about a loss. */
const ASKED = 'merge';
const FILES_NAMED = 30;

/** Every report has a summary, so words count as a reason only where they name the files or answer our question. */
function givesReason({ report, account, questioned }: Submission, lost: string[]): boolean {
  const namesAll = (words = ''): boolean => lost.every((path) => words.includes(basename(path)));
  return questioned.includes(ASKED) ? report?.tried !== undefined || namesAll(account) : namesAll(report?.tried);
}

function findingOfLoss(submission: Submission, lost: string[], tree: string): GateFinding {
  const files = listSome(lost, FILES_NAMED);
  // It is about no line of the branch, so no later commit can make the doubt go by itself.
  if (givesReason(submission, lost))
    return doubt('doubt.merge-loss', { files, account: oneLine(submission.account, 400) }, []);
  const paths = lost.length > FILES_NAMED ? ':/' : lost.map((path) => shellWord(`:(top,literal)${path}`)).join(' ');
  return objection(phrase('merge.loss', { files: listSome(lost) }), {
    detail: `git restore --source=${tree} -- ${paths}`,
    repairable: true,
    questioned: [ASKED],
  });
}

/** What git merged is the person's work, and what that breaks becomes cards. Only the agent's own edits are judged. */
export async function judgeMerge(
  { worker: { workspace }, start, step }: StepContext,
  merge: NonNullable<TreeAtStart['merge']>,
  submission: Submission,
): Promise<GateFinding[]> {
  const { tree, commit: theirs, ours = start.base, conflicts = start.conflicts } = merge;
  const edited = await changedPaths(workspace.root, tree, step.tree);
  const kinds = new Map(step.changes.map(({ path, kind }) => [path, kind]));
  const changes = [...edited].map((path): Change => ({ path, kind: kinds.get(path) ?? 'modified' }));
  const beyond = changes.filter(({ path }) => kinds.has(path) && !submission.conflicts.includes(path));
  const objections = await runGate({ scope }, { ...submission, changes: beyond });
  if (objections.length > 0) return objections;
  const lost = await lostInMerge(workspace.root, { tree, ours, theirs, conflicts }, start.base, step.tree);
  const checks = await changesToChecks({ ...submission, changes });
  return [
    ...(lost.length > 0 ? [findingOfLoss(submission, lost, tree)] : []),
    ...(checks.length > 0 ? [doubt('doubt.merge', { files: listPaths(checks) })] : []),
  ];
}
