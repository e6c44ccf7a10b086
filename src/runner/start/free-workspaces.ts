import { basename, join } from 'node:path';
import type { Loop } from '../../loop/loop.ts';
import { formerWhereabouts } from '../../loop/whereabouts.ts';
import { makeWorker } from '../../loop/worker.ts';
import { Workspaces } from '../../loop/workspaces.ts';
import { listIfPresent, removeIfEmpty } from '../../system/files.ts';
import { workspacesFolder } from '../../workspace/copy/places.ts';
import { removeFolder } from '../../workspace/folders.ts';
import { PrivateWorkspace } from '../../workspace/private-workspace.ts';

/** The first worker's workspaces stay between runs, with their packages and builds. */
const STAYING = /^(agent-1|checks-1|\.snapshot)$/;

async function freeIn(loop: Loop, folder: string, name: string, stays: RegExp | undefined): Promise<void> {
  for (const slot of listIfPresent(folder).filter((each) => !stays?.test(each))) {
    const id = Number(slot.match(/^agent-(\d+)$/)?.[1]);
    const { workspace } = id ? makeWorker(loop, { id, ref: { kind: 'private', path: join(folder, slot, name) } }) : {};
    const remove = (): Promise<void> => removeFolder(join(folder, slot));
    if (workspace instanceof PrivateWorkspace) await workspace.free(loop.ledger.read().checkArtifacts);
    // A chat's reviewer may still be on its way out.
    else if (slot === 'review') await new Workspaces(loop).copyAt(join(folder, slot, name)).use(remove);
    else await remove();
  }
  removeIfEmpty(folder);
}

/** Those that the loop left behind when its repository was moved. They lead to where that was. */
export async function freeFormerWorkspaces(loop: Loop): Promise<void> {
  const former = formerWhereabouts(loop);
  if (former) await freeIn(loop, former.folder, basename(former.checkout), undefined);
}

/** No step may be under way. What agents made there and is in no commit is saved first. */
export async function freeWorkspaces(loop: Loop, { all }: { all: boolean }): Promise<void> {
  if (!loop.repository) return;
  await freeFormerWorkspaces(loop);
  await freeIn(loop, workspacesFolder(loop.root, loop.project), basename(loop.root), all ? undefined : STAYING);
}
