import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { runCommand } from '../checks/command.ts';
import { tipOf } from '../landing/tip.ts';
import { branchOf, type Loop } from '../loop/loop.ts';
import { checkContext, makeWorker, type Worker, type WorkerOptions } from '../loop/worker.ts';
import { InfraError, Interrupted } from '../system/errors.ts';
import { listIfPresent, readIfPresent, statIfPresent, writeAtomic } from '../system/files.ts';
import { git, tryGit } from '../system/git.ts';
import { clipStart } from '../system/text.ts';
import { switchTo } from '../workspace/branch.ts';
import { coveredBy } from '../workspace/file-stamps.ts';
import { howToGetBack } from '../workspace/saves/saves.ts';
import { collectStep } from '../workspace/workspace.ts';
import { ensureWorktree, removeWorktree, worktreesFolder } from '../workspace/worktrees.ts';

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
  if (statIfPresent(making)) rmSync(wanted, { recursive: true, force: true });
  if (!statIfPresent(join(wanted, '.git'))) writeAtomic(making, '');
  const { path, made } = await ensureWorktree(loop.root, wanted, await tipOf(loop));
  if (made) rmSync(store, { recursive: true, force: true });
  const worker = makeWorker(loop, { ...options, ref: { kind, path } });
  if (!made) await putLeftoversAway(loop, worker);
  if (kind === 'worktree') await switchTo(path, branchOf(loop));
  else if (!made) await git(path, ['checkout', '-q', '--detach']);
  return worker;
}

/** Runs `setup` once for each worktree. Its failure is the run's, and never a card. */
export async function setUp(loop: Loop, worker: Worker): Promise<void> {
  const { pin } = loop.ledger.read();
  const { setup } = pin.settings;
  const marker = join(worker.store, 'set-up');
  if (!setup || worker.ref.kind === 'checkout' || readIfPresent(marker) === setup) return;
  worker.onCheck?.(setup);
  const { root } = worker.workspace;
  const result = await runCommand(setup, checkContext(worker, pin));
  // An install may rewrite a lock file, which is no part of any step.
  await git(root, ['checkout', '-q', '--force']);
  if (result.ending === 'aborted') throw new Interrupted();
  if (!result.passed) {
    const how = result.ending === 'timeout' ? 'timed out' : `exited with ${result.exitCode}`;
    throw new InfraError(
      `The set-up command \`${setup}\` ${how} in ${root}. Mend it, or \`setup\` in LOOP.md.\n${clipStart(result.output.trim(), 1500)}`,
    );
  }
  // Nor is anything else that it leaves behind.
  const paths = [...(await worker.workspace.tidy([])).files.keys()];
  if (paths.length > 0) loop.ledger.append({ type: 'byproducts', paths });
  writeAtomic(marker, setup, 0o600);
}

/** Frees the branch for the person to check out. With `remove`, returns the worktrees that hold unsaved work and stay. */
export async function leaveWorktrees(loop: Loop, { remove }: { remove: boolean }): Promise<string[]> {
  if (!loop.repository) return [];
  const folder = worktreesFolder(loop.root, loop.project);
  const { byproducts } = loop.ledger.read();
  const kept: string[] = [];
  for (const name of listIfPresent(folder).filter((entry) => statIfPresent(join(folder, entry, '.git')))) {
    const path = join(folder, name);
    await tryGit(path, ['checkout', '-q', '--detach']);
    if (!remove) continue;
    const store = join(loop.store, 'workers', name);
    const { files } = await makeWorker(loop, { id: Number(name), ref: { kind: 'worker', path } }).workspace.tidy(
      byproducts,
    );
    const fresh = [...files.keys()].filter((file) => !coveredBy(byproducts)(file));
    if (fresh.length > 0) kept.push(path);
    else {
      await removeWorktree(loop.root, path);
      rmSync(store, { recursive: true, force: true });
    }
  }
  if (listIfPresent(folder).length === 0) rmSync(folder, { recursive: true, force: true });
  return kept;
}
