import { Refusal } from '../../system/errors.ts';
import { clipStart } from '../../system/text.ts';
import type { CheckoutWorkspace } from '../../workspace/checkout-workspace.ts';
import { collectStep, type Step } from '../../workspace/workspace.ts';
import { untrackedIn } from '../status.ts';

const SUBJECT = 'your uncommitted changes from before goal-loop started';
const MESSAGES = [`Keep ${SUBJECT}\n`, `chore: keep ${SUBJECT}\n`];
const MOST_HOOK_ROUNDS = 3;

/** `--include-dirty`: the person's changes and untracked files become a labelled commit, unless `verify` throws. */
export async function commitOwnFiles(
  workspace: CheckoutWorkspace,
  checkArtifacts: string[],
  verify: (root: string, base: string, step: Step) => Promise<void>,
): Promise<void> {
  workspace.leftovers.forget();
  const status = await workspace.tidy([]);
  await workspace.own.ignoreLogs(status, untrackedIn(status));
  const output = checkArtifacts.filter((path) => (status.files.get(path)?.kind ?? 'added') === 'added');
  // A hook may rewrite them, so they are backed up like any others, but then they are the step.
  const start = { ...workspace.startStep(status, output), own: {} };
  const putIndexBack = workspace.index.keepReal();
  let problem = 'A commit hook keeps changing your uncommitted files. Commit them yourself.';
  for (let round = 0; round < MOST_HOOK_ROUNDS; round++) {
    const step = await collectStep(workspace, start, output);
    await verify(workspace.root, start.base, step).catch((error) => {
      putIndexBack();
      throw error;
    });
    const result = await workspace.land(start, step, MESSAGES, 'start');
    if (result.kind === 'landed') return;
    if (result.kind === 'changed') continue;
    problem = `A commit hook refused your uncommitted changes:\n${clipStart(result.output, 3000).trim()}\nFix them.`;
    break;
  }
  putIndexBack();
  throw new Refusal(problem, { name: 'use-copy' });
}
