import { join } from 'node:path';
import { noteBoardEdits } from '../../cards/outside-edits.ts';
import { missingProgram } from '../../checks/programs.ts';
import { readDocument, readDocuments } from '../../config/documents.ts';
import { readBriefTemplate } from '../../cycle/brief/work.ts';
import { abandonCycle, completeVerdicts, hasWork } from '../../cycle/recording/recover.ts';
import { verifyIsCommit } from '../../git/branch.ts';
import { verifySigningWorks } from '../../git/commit/committer.ts';
import { CheckCache } from '../../loop/check-cache.ts';
import { noteSettingsEdits } from '../../loop/frozen-settings.ts';
import { type Loop, queueLock } from '../../loop/loop.ts';
import { isSandboxed, sandboxOf } from '../../loop/sandbox.ts';
import { checkCommands } from '../../loop/step-start.ts';
import { findStopFile } from '../../loop/stop-file.ts';
import { recordWhereabouts } from '../../loop/whereabouts.ts';
import { loopEnv } from '../../loop/worker.ts';
import type { Overrides, Remote } from '../../state/entries.ts';
import { hideAnchor } from '../../state/hide.ts';
import { recordPlace } from '../../state/locate.ts';
import { openCycles } from '../../state/state.ts';
import { Refusal } from '../../system/errors.ts';
import { statIfPresent } from '../../system/files.ts';
import { skipGitHooks } from '../../system/git.ts';
import { withLongLock } from '../../system/lock.ts';
import type { Message } from '../../system/messages.ts';
import { shellWord } from '../../system/text.ts';
import { verifySandboxStarts } from '../../workspace/sandbox/run.ts';
import { staysHere } from '../temporal/jobs.ts';
import { type BranchOptions, enterBranch } from './enter-branch.ts';
import { verifyCodeIsCommitted } from './first-commit.ts';
import { freeFormerWorkspaces } from './free-workspaces.ts';
import {
  endRun,
  noticesDuring,
  recoverDeadRunner,
  verifyCheckoutIsFree,
  verifyNoRunner,
  withLeaseLock,
} from './lease.ts';
import { retireWorktrees } from './old-worktrees.ts';

export interface StartOptions extends BranchOptions {
  overrides: Overrides;
  workers?: number | undefined;
  remote?: Remote | undefined;
  /** `--sandbox` was given. */
  sandboxed?: boolean | undefined;
  wantsPullRequest?: boolean | undefined;
  /** Called once the settings are frozen, before anything changes. Returns the agent's name, or refuses. */
  chooseAgent?: () => string;
}

/** With `elsewhere`, the checks' programs need not be on this machine. */
export function verifyCheckable(loop: Loop, elsewhere = false): void {
  const { frozen } = loop.ledger.read();
  const { dir, score, brief } = frozen.settings;
  const cwd = join(loop.root, dir);
  if (!statIfPresent(cwd)?.isDirectory())
    throw new Refusal(`LOOP.md says dir: ${dir}, and there is no such folder in ${loop.root}. Fix it.`);
  if (brief) readBriefTemplate(loop, brief);
  const path = loopEnv(loop).PATH ?? '';
  for (const command of [...checkCommands(frozen), ...(score ? [score.run] : [])]) {
    const program = (!elsewhere || staysHere(command, frozen)) && missingProgram(command, cwd, path);
    if (program)
      throw new Refusal(
        `${placeOfText(loop.anchor, command)}: \`${command}\` needs ${program}, which is not installed. Install it, or fix the command.`,
      );
  }
}

function verifyBoardHasColumns({ board }: Loop): void {
  const missing = ['backlog', 'todo', 'in-progress', 'review', 'done'].find(
    (status) => !board.statuses().includes(status),
  );
  if (missing)
    throw new Refusal(
      `${join(board.dir, 'config.yml')} has no status ${missing}, which the loop needs. Add it to statuses.`,
    );
}

function placeOfText(anchor: string, command: string): string {
  const { path, text } = readDocument(anchor, 'LOOP.md');
  const at = text.lastIndexOf(command.split('\n')[0] ?? command);
  return at === -1 ? path : `${path}:${text.slice(0, at).split('\n').length}`;
}

/** Refuses where a sandbox is asked for and cannot be had. Returns warnings. */
async function prepareSandbox(loop: Loop, { sandboxed, driver, remote }: StartOptions): Promise<string[]> {
  const state = loop.ledger.read();
  const sandbox = sandboxOf(loop, loop.root, isSandboxed({ ...state, sandboxed }));
  skipGitHooks(sandbox !== undefined);
  if (!sandbox)
    return state.sandboxed && !sandboxed
      ? ['The last run had --sandbox, and this one has no sandbox. To keep it on, set `sandbox: true` in LOOP.md.']
      : [];
  if (!remote) await verifySandboxStarts(sandbox);
  return driver.kind === 'chat'
    ? ["The checks run in the sandbox. The chat's agent does not, since goal-loop did not start it."]
    : [];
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
export function startRun(loop: Loop, options: StartOptions): Promise<Message[]> {
  return withLeaseLock(loop, async () => {
    const { driver, workspace, overrides, sandboxed, workers, remote, wantsPullRequest } = options;
    verifyNoRunner(loop);
    const cleanedUp = await noticesDuring(loop, () => recoverDeadRunner(loop));
    const chat = loop.ledger.read().run;
    if (chat && driver.kind === 'chat') return [];
    noteSettingsEdits(loop, { strict: true });
    const stopFile = await findStopFile(loop);
    if (stopFile)
      throw new Refusal(`${stopFile} is there, so the loop will not start. Clear it: rm ${shellWord(stopFile)}`);
    verifyCheckable(loop, remote !== undefined);
    verifyBoardHasColumns(loop);
    const agent = options.chooseAgent?.();
    const aboutSandbox = await prepareSandbox(loop, options);
    if (workspace === 'checkout') verifyCheckoutIsFree(loop);
    else if (!loop.repository)
      throw new Refusal('--worktree and --workers need a git repository. Run git init, and make a first commit.');
    if (loop.repository) {
      if (options.base) await verifyIsCommit(loop.root, options.base);
      else await verifyCodeIsCommitted(loop.root);
      await verifySigningWorks(loop.root, { timeoutMs: loop.ledger.read().frozen.settings.checkTimeoutMs });
    }
    recordPlace(loop);
    hideAnchor(loop.anchor, loop.root);
    if (loop.repository) {
      if (!chat) await retireWorktrees(loop);
      await freeFormerWorkspaces(loop);
      recordWhereabouts(loop);
    }

    const inherited = chat !== undefined && (await takeOverFromChat(loop, options));
    if (!inherited) noteSettingsEdits(loop, { strict: true });
    const warnings = inherited ? [] : await enterBranch(loop, options);
    noteBoardEdits(loop);
    if (!inherited && !loop.ledger.read().proposal) CheckCache.forgetSaved(loop.store);
    const state = loop.ledger.append({
      type: 'started',
      driver,
      workspace,
      overrides,
      agent,
      sandboxed,
      workers,
      remote,
      wantsPullRequest,
    });
    const broken = loop.board
      .list()
      .broken.map(({ file, problem }) => `${file} is not a readable card, and is passed over: ${problem}`);
    // A runner shows the notices among its events.
    const notices = [...(driver.kind === 'chat' ? cleanedUp.notices : []), ...state.problems];
    return [
      ...notices,
      ...aboutSandbox,
      ...warnings,
      ...broken,
      ...(state.unadoptedEdit ? [] : readDocuments(loop.anchor).warnings),
    ];
  });
}
