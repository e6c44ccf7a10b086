import { join } from 'node:path';
import { DRAINED } from '../cards/kinds.ts';
import { runCommand } from '../checks/command.ts';
import { tipOf } from '../landing/tip.ts';
import { branchOf, type Loop } from '../loop/loop.ts';
import { checkCommands } from '../loop/step-start.ts';
import { checkContext, makeWorker, setupMarker, type Worker, type WorkerOptions } from '../loop/worker.ts';
import { staysHere } from '../remote/jobs.ts';
import { InfraError, Interrupted } from '../system/errors.ts';
import { readIfPresent, statIfPresent, writeAtomic } from '../system/files.ts';
import { git } from '../system/git.ts';
import { clipStart, listSome } from '../system/text.ts';
import { switchTo } from '../workspace/branch.ts';
import { Committer } from '../workspace/commit/committer.ts';
import { removeFolder } from '../workspace/folders.ts';
import { howToGetBack } from '../workspace/saves/saves.ts';
import { linksToCheckout, redirectedEnv } from '../workspace/scratch/redirect.ts';
import { collectStep } from '../workspace/workspace.ts';
import { ensureWorktree, worktreesFolder } from '../workspace/worktrees.ts';
import { clearWorkerStore, saveLooseCommits } from './leave-worktrees.ts';

/** A crash while git moved a worktree leaves it half changed. Whatever is there is saved, and the run goes on. */
async function putLeftoversAway(loop: Loop, { id, ref, workspace }: Worker): Promise<void> {
  const { byproducts } = loop.ledger.read();
  const status = await workspace.tidy(byproducts);
  if (status.files.size === 0) return;
  // The single worktree stays between runs, and the person may have files of their own there.
  const own = [...status.files].filter(([, { kind }]) => ref.kind === 'worktree' && kind === 'added');
  const start = workspace.startStep({ ...status, files: new Map(own) }, byproducts);
  const step = await collectStep(workspace, start, byproducts);
  const saved = await workspace.save(start, step, `worktree${id}`);
  if (!saved) return;
  await workspace.undo(start, step, `worktree${id}`);
  const message = `${workspace.root} had changes of no cycle, which were undone. To get them back: ${howToGetBack(saved)}`;
  loop.ledger.append({ type: 'noticed', message });
}

/** The worktree of one worker, made if it is not there. A single one is put on the loop's branch. */
export async function worktreeWorker(
  loop: Loop,
  kind: 'worktree' | 'worker',
  options: WorkerOptions & { id: number },
): Promise<Worker> {
  const wanted = join(worktreesFolder(loop.root, loop.project), `${options.id}`);
  const store = join(loop.store, 'workers', `${options.id}`);
  const making = join(store, 'making');
  if (statIfPresent(making)) await removeFolder(wanted);
  if (!statIfPresent(join(wanted, '.git'))) writeAtomic(making, '');
  const { path, made } = await ensureWorktree(loop.root, wanted, await tipOf(loop));
  if (made) clearWorkerStore(store);
  const worker = makeWorker(loop, { ...options, ref: { kind, path } });
  if (!made) await putLeftoversAway(loop, worker);
  if (!made) await saveLooseCommits(loop, path);
  if (kind === 'worktree') await switchTo(path, branchOf(loop));
  else if (!made) await git(path, ['checkout', '-q', '--detach']);
  return worker;
}

/** Runs `setup` once for each worktree. Its failure is the run's, and never a card. */
async function runSetup(loop: Loop, worker: Worker): Promise<void> {
  const { pin } = loop.ledger.read();
  const { setup } = pin.settings;
  const marker = setupMarker(worker.store);
  if (!setup || readIfPresent(marker) === setup) return;
  worker.onCheck?.(setup);
  const { root } = worker.workspace;
  const result = await runCommand(setup, checkContext(worker, pin));
  // An install may rewrite a lock file, which is no part of any step.
  await git(root, ['checkout', '-q', '--force']);
  if (result.ending === 'aborted') throw new Interrupted();
  if (!result.passed) {
    const how = result.ending === 'timeout' ? 'timed out' : `exited with ${result.exitCode}`;
    throw new InfraError(
      `The set-up command \`${setup}\` ${how} in ${root}. Fix it, or \`setup\` in LOOP.md.\n${clipStart(result.output.trim(), 1500)}`,
    );
  }
  // Nor is anything else that it leaves behind.
  const paths = [...(await worker.workspace.tidy([])).files.keys()];
  if (paths.length > 0) loop.ledger.append({ type: 'byproducts', paths });
  writeAtomic(marker, setup, 0o600);
}

/** Checks that load the person's checkout would judge that, and never the step. */
async function keepOffCheckout(loop: Loop, worker: Worker): Promise<void> {
  const { pin } = loop.ledger.read();
  const { dir } = pin.settings;
  const { root } = worker.workspace;
  const links = linksToCheckout(root, dir, loop.root);
  if (links.length > 0)
    throw new InfraError(
      `In the worktree ${root}, ${listSome(links)} leads to code in your checkout, so the checks would never see a step. Have \`setup\` in LOOP.md install the packages there (npm ci) in place of linking them.`,
    );
  const env = await redirectedEnv(
    { from: [loop.root], to: root, dir, commands: checkCommands(pin), home: root, sandbox: worker.sandbox() },
    worker.env,
  );
  Object.assign(worker.env, env);
  const names = Object.keys(env).filter((name) => name !== 'VIRTUAL_ENV' || env[name]?.startsWith(root));
  if (worker.id > 1 || names.length === 0) return;
  const message = `The checks would load code from your checkout, through a search path or an editable install, so in the worktree ${listSome(names)} leads to its own. To need no such help, use relative paths, and have \`setup\` in LOOP.md install the project.`;
  loop.ledger.append({ type: 'noticed', message });
}

/** With workers on other machines, commit hooks and some checks still run on this one. */
async function runsSomethingHere(loop: Loop): Promise<boolean> {
  const { pin } = loop.ledger.read();
  const hooks = await new Committer(loop.root, () => ({ timeoutMs: pin.settings.checkTimeoutMs })).hooks();
  const commands = checkCommands(pin).filter((command) => command !== DRAINED && staysHere(command, pin));
  return hooks.length + commands.length > 0 || pin.settings.score !== undefined;
}

/** Makes a worktree ready for the checks. */
export async function setUp(loop: Loop, worker: Worker): Promise<void> {
  if (worker.ref.kind === 'checkout' || !(worker.executor.isLocal || (await runsSomethingHere(loop)))) return;
  await runSetup(loop, worker);
  await keepOffCheckout(loop, worker);
}
