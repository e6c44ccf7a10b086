import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { readDocument, readDocuments } from '../anchor/documents.ts';
import { recordPlace } from '../anchor/locate.ts';
import { ARCHIVE_FOLDER, storesFolder } from '../anchor/paths.ts';
import { missingProgram } from '../checks/programs.ts';
import type { Driver, Overrides, WorkspaceRef } from '../ledger/entries.ts';
import { openCycles } from '../ledger/state.ts';
import { Refusal } from '../system/errors.ts';
import { listIfPresent, statIfPresent } from '../system/files.ts';
import { currentBranch, tryGit } from '../system/git.ts';
import { withLongLock } from '../system/lock.ts';
import { shellWord } from '../system/text.ts';
import {
  commitOwnFiles,
  ensureBranch,
  switchTo,
  verifyNothingIsUnderWay,
  verifyTreeIsClean,
} from '../workspace/branch.ts';
import { verifySigningWorks } from '../workspace/committer.ts';
import { GitWorkspace } from '../workspace/git-workspace.ts';
import { verifyBranchIsFree, worktreesFolder } from '../workspace/worktrees.ts';
import { noteBoardEdits } from './board-edits.ts';
import { readBriefTemplate } from './brief.ts';
import { checkCommands } from './footing.ts';
import { endRun, recoverDeadRunner, verifyCheckoutIsFree, verifyNoRunner, withLeaseLock } from './lease.ts';
import { branchOf, type Loop, queueLock } from './loop.ts';
import { notePinEdits } from './pinning.ts';
import { abandonCycle, completeVerdicts, hasWork } from './recover.ts';
import { findStopFile } from './stop-file.ts';
import { loopEnv, makeWorker, workerStore } from './worker.ts';

export interface StartOptions {
  driver: Driver;
  workspace: WorkspaceRef['kind'];
  overrides: Overrides;
  base?: string | undefined;
  includeDirty?: boolean | undefined;
  /** Called once the settings are pinned, before anything changes. Returns the agent's name, or refuses. */
  chooseAgent?: () => string;
}

export function verifyCheckable(loop: Loop): void {
  const { pin } = loop.ledger.read();
  const { dir, score, brief } = pin.settings;
  const cwd = join(loop.root, dir);
  if (!statIfPresent(cwd)?.isDirectory())
    throw new Refusal(`LOOP.md says dir: ${dir}, and there is no such folder in ${loop.root}. Mend it.`);
  if (brief) readBriefTemplate(loop, brief);
  const path = loopEnv(loop).PATH ?? '';
  for (const command of [...checkCommands(pin), ...(score ? [score.run] : [])]) {
    const program = missingProgram(command, cwd, path);
    if (program)
      throw new Refusal(
        `${placeOfText(loop.anchor, command)}: \`${command}\` needs ${program}, which is not installed. Install it, or mend the command.`,
      );
  }
}

function placeOfText(anchor: string, command: string): string {
  const { path, text } = readDocument(anchor, 'LOOP.md');
  const at = text.lastIndexOf(command.split('\n')[0] ?? command);
  return at === -1 ? path : `${path}:${text.slice(0, at).split('\n').length}`;
}

async function noteBranch(loop: Loop, base: string | undefined): Promise<void> {
  const branch = branchOf(loop);
  const first = loop.ledger.read().branch === undefined;
  const archived =
    loop.repository &&
    listIfPresent(join(storesFolder(loop.repository), ARCHIVE_FOLDER, loop.project))
      .sort()
      .at(-1);
  // A new goal under the name of a finished one starts clean, and the old branch keeps its commits under another name.
  if (first && archived) await tryGit(loop.root, ['branch', '-m', branch, `${branch}-${archived}`]);
  const { made, ...start } = await ensureBranch(loop.root, branch, base);
  if (made || first) loop.ledger.append({ type: 'branched', branch, ...start });
}

async function enterCheckout(loop: Loop, { driver, base, includeDirty }: StartOptions): Promise<void> {
  const { root, repository } = loop;
  if (!repository) return;
  const { byproducts } = loop.ledger.read();
  verifyNothingIsUnderWay(repository);
  const ways = 'goal-loop run --worktree (leaves them alone) or --include-dirty (commits them first)';
  if (!includeDirty)
    await verifyTreeIsClean(
      root,
      byproducts,
      driver.kind === 'chat'
        ? `Ask the person to commit or stash them, or to use ${ways}.`
        : `Commit or stash them, or use ${ways}.`,
    );
  await noteBranch(loop, base);
  if ((await currentBranch(root)) !== branchOf(loop)) await switchTo(root, branchOf(loop));
  // The private index starts anew from the person's, which may have become sparse since.
  rmSync(join(workerStore(loop, 1, { kind: 'checkout' }), 'index'), { force: true });
  const { workspace } = makeWorker(loop);
  if (includeDirty && workspace instanceof GitWorkspace) await commitOwnFiles(workspace, byproducts);
}

/** A chat's step that has work in it goes on under the runner. Returns whether there is one. */
async function takeOverFromChat(loop: Loop, { workspace }: StartOptions): Promise<boolean> {
  const keeps = await withLongLock(queueLock(loop), async () => {
    await completeVerdicts(loop);
    const state = loop.ledger.read();
    const [open] = openCycles(state);
    const step = open ?? state.pending[1];
    const goesOn = workspace === 'checkout' && step !== undefined && (await hasWork(loop, step));
    if (open && !goesOn) await abandonCycle(loop, open, 'a runner took over from the chat', true);
    return goesOn;
  });
  if (!keeps) await endRun(loop, null, 'A runner took over from the chat.');
  return keeps;
}

/** Takes the right to drive, once any crash is recovered and nothing speaks against a run. Returns warnings. */
export function startRun(loop: Loop, options: StartOptions): Promise<string[]> {
  return withLeaseLock(loop, async () => {
    const { driver, workspace, overrides } = options;
    verifyNoRunner(loop);
    await recoverDeadRunner(loop);
    const chat = loop.ledger.read().run;
    if (chat && driver.kind === 'chat') return [];
    notePinEdits(loop, { strict: true });
    const stopFile = await findStopFile(loop);
    if (stopFile)
      throw new Refusal(`${stopFile} is there, so the loop will not start. Clear it: rm ${shellWord(stopFile)}`);
    verifyCheckable(loop);
    const agent = options.chooseAgent?.();
    if (workspace === 'checkout') verifyCheckoutIsFree(loop);
    else if (!loop.repository)
      throw new Refusal('--worktree and --workers need a git repository. Run git init, and make a first commit.');
    if (loop.repository) await verifySigningWorks(loop.root);
    recordPlace(loop);

    const inherited = chat !== undefined && (await takeOverFromChat(loop, options));
    if (!inherited) notePinEdits(loop, { strict: true });
    if (workspace !== 'checkout') {
      await verifyBranchIsFree(
        loop.root,
        branchOf(loop),
        worktreesFolder(loop.root, loop.project),
        loop.ledger.read().branch?.from ?? 'main',
      );
      await noteBranch(loop, options.base);
    } else if (!inherited) await enterCheckout(loop, options);
    noteBoardEdits(loop);
    const state = loop.ledger.append({ type: 'started', driver, workspace, overrides, agent });
    const broken = loop.board
      .list()
      .broken.map(({ file, problem }) => `${file} is not a readable card, and is passed over: ${problem}`);
    return [...broken, ...(state.heldEdit ? [] : readDocuments(loop.anchor).warnings)];
  });
}
