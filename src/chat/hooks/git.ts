import { LANDING } from '../../git/commit/committer.ts';
import { type Loop, loopAt } from '../../loop/loop.ts';
import { runnerOf } from '../../loop/runner.ts';
import { findLoops, selectorOf } from '../../state/locate.ts';
import { openCycles } from '../../state/state.ts';
import type { OpenCycle } from '../../state/subjects/cycles.ts';
import { Refusal } from '../../system/errors.ts';
import { git } from '../../system/git.ts';
import { findRepository } from '../../system/repository.ts';
import { chatText } from '../words.ts';

/** A cycle in another worktree, or one whose runner has died, holds nobody up here. */
function cycleIn(root: string): { loop: Loop; open: OpenCycle } | undefined {
  for (const loop of findLoops(root).map(loopAt)) {
    const state = loop.ledger.read();
    const open = openCycles(state).find(({ workspace }) => (workspace.path ?? loop.root) === root);
    if (open && runnerOf(loop)?.alive !== false) return { loop, open };
  }
  return undefined;
}

async function isVerified(root: string, { verified }: OpenCycle): Promise<boolean> {
  if (!verified) return false;
  // `git commit -a` and `git commit PATH` stage into an index of their own.
  const staged = await git(root, ['write-tree'], { env: { GIT_INDEX_FILE: process.env.GIT_INDEX_FILE } });
  return staged === (await git(root, ['rev-parse', `${verified}^{tree}`]));
}

/** Refuses, during a cycle, a push and the commit of any tree but the one that `verify` passed. */
export async function verifyGitMay(hook: 'pre-commit' | 'pre-push', cwd: string): Promise<void> {
  const root = findRepository(cwd)?.root;
  const cycle = root && !(hook === 'pre-commit' && process.env[LANDING]) ? cycleIn(root) : undefined;
  if (!root || !cycle || (hook === 'pre-commit' && (await isVerified(root, cycle.open)))) return;
  const { loop, open } = cycle;
  throw new Refusal(
    chatText(hook, { project: loop.project, cycle: open.cycle, select: selectorOf(loop), verified: open.verified }),
  );
}
