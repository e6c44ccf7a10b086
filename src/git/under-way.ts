import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { inWorkerStore } from '../state/store.ts';
import { Refusal } from '../system/errors.ts';
import { readIfPresent, statIfPresent } from '../system/files.ts';
import { resolveCommit } from '../system/git.ts';
import type { Repository } from '../system/repository.ts';
import { reflogActionOf } from './reflog.ts';

const BY_FILE = {
  'rebase-apply/applying': 'am',
  'rebase-merge': 'rebase',
  'rebase-apply': 'rebase',
  MERGE_HEAD: 'merge',
};
/** These are refs, and under reftable no files. Either comes with the file MERGE_MSG. */
const BY_REF = { CHERRY_PICK_HEAD: 'cherry-pick', REVERT_HEAD: 'revert' };

/** The git command that has stopped half way in this working tree, if any. */
export async function commandUnderWay({ root, gitDir }: Repository): Promise<string | undefined> {
  const command = Object.entries(BY_FILE).find(([file]) => statIfPresent(join(gitDir, file)))?.[1];
  if (command || !statIfPresent(join(gitDir, 'MERGE_MSG'))) return command;
  for (const [ref, name] of Object.entries(BY_REF)) if (await resolveCommit(root, ref)) return name;
  return undefined;
}

export async function verifyNothingIsUnderWay(repository: Repository): Promise<void> {
  const command = await commandUnderWay(repository);
  if (command) throw new Refusal(`A git ${command} is under way here. Finish it, or run git ${command} --abort.`);
}

const traceFile = (store: string): string => inWorkerStore(store, 'gitTrace');

/** Has git record what the agent does: its moves in the reflog, and its commands, since a failed merge leaves no entry there. */
export function agentsGitEnv(store: string, cycle: number): NodeJS.ProcessEnv {
  return { GIT_REFLOG_ACTION: reflogActionOf(cycle), GIT_TRACE2: traceFile(store), GIT_TRACE2_BRIEF: '1' };
}

/** Whether the agent ran this git command in this working tree during its step. */
export function agentBegan(root: string, store: string, command: string): boolean {
  const trace = readIfPresent(traceFile(store)) ?? '';
  return trace.includes(`worktree ${root}\ncmd_name ${command} `);
}

/** Whether the agent's last switch was `git checkout -`. Its own entries in the reflog mislead that to the starting branch. */
export function agentMeantToReturn(store: string): boolean {
  const switches = (readIfPresent(traceFile(store)) ?? '').match(/^start \S*git (checkout|switch) .*$/gm);
  return / -$/.test(switches?.at(-1) ?? '');
}

export function forgetAgentsGit(store: string): void {
  rmSync(traceFile(store), { force: true });
}
