import { mkdirSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { saveTree } from '../../git/saves/saves.ts';
import { realPath } from '../../state/locate.ts';
import { Refusal } from '../../system/errors.ts';
import { readCache, statIfPresent, writeAtomic } from '../../system/files.ts';
import { changedPaths, git } from '../../system/git.ts';
import { shortHash } from '../../system/hash.ts';
import { isLocked, withLongLock } from '../../system/lock.ts';
import { endProcessTree } from '../../system/process-tree.ts';
import type { Repository } from '../../system/repository.ts';
import { CloneSource, copyObjects } from '../../workspace/copy/clone.ts';
import { stateFolder } from '../../workspace/copy/places.ts';
import type { Preparation } from '../../workspace/copy/project-copy.ts';
import { ProjectCopy } from '../../workspace/copy/project-copy.ts';
import { removeFolder } from '../../workspace/folders.ts';
import type { PackageContext } from '../../workspace/packages/packages.ts';
import { Exchange, snapshot, unwrap, wrap } from './job-commits.ts';
import type { Task, Ticket } from './jobs.ts';

interface Notes {
  /** Set while a job runs: its mark and, for a turn, the top of its workspace. */
  mark?: string | undefined;
  root?: string | undefined;
  /** The marks for which the workspace for checks has been made anew. */
  renewals?: string[];
}

const MOST_RENEWALS = 100;

const busy = new Set<string>();

export function workersHome(): string {
  return realPath(join(stateFolder(), 'goal-loop/remote'));
}

/** A workspace for turns and one for checks, on a worker's clone. It has one job at a time, and keeps its installs between jobs. */
export class Slot {
  private readonly notes: Notes;

  constructor(
    /** The bare clone, which a loop's slots share. */
    readonly clone: string,
    readonly folder: string,
  ) {
    this.notes = readCache<Notes>(join(folder, 'notes.json')) ?? {};
  }

  private note(more: Notes): void {
    writeAtomic(join(this.folder, 'notes.json'), JSON.stringify(Object.assign(this.notes, more)));
  }

  async receive({ exchange, ref, commit }: Ticket, signal: AbortSignal): ReturnType<typeof unwrap> {
    const fetch = (): Promise<void> =>
      new Exchange(this.clone, exchange).fetch(ref, `refs/jobs/${shortHash(this.folder)}`, signal);
    const ready = join(this.clone, 'has-history');
    // The first fetch brings the whole history, which the other slots then need not.
    if (!statIfPresent(ready))
      await withLongLock(`${this.clone}.lock`, async () => {
        mkdirSync(this.clone, { recursive: true });
        await git(this.clone, [
          'init',
          '-q',
          '--bare',
          '--template=',
          ...(commit.length > 40 ? ['--object-format=sha256'] : []),
        ]);
        await fetch();
        writeAtomic(ready, '');
      });
    else await fetch();
    return unwrap(this.clone, commit);
  }

  private get repository(): Repository {
    return { root: this.clone, gitDir: this.clone, commonDir: this.clone };
  }

  /** `name` is that of the person's folder. */
  copyFor(kind: Task['kind'], name: string): ProjectCopy {
    const original = { source: new CloneSource(this.repository), branch: 'goal-loop', refs: (): string[] => [] };
    return new ProjectCopy(join(this.folder, kind, basename(name)), original);
  }

  /** Makes a commit of a workspace's files in the clone, from which it can be pushed. */
  async wrapFiles(root: string, parent: string, message: string): Promise<string> {
    const commit = await wrap(root, await snapshot(root), parent, message);
    await copyObjects(root, this.repository, [commit]);
    return commit;
  }

  /** A worker that was killed left its agent running, and that one's work in the files. Returns the ref that saves it. */
  async recover(): Promise<string | undefined> {
    const { root, mark } = this.notes;
    if (mark) await endProcessTree({ mark });
    if (!mark || !root || !statIfPresent(join(root, '.git'))) return undefined;
    rmSync(await git(root, ['rev-parse', '--absolute-git-dir']).then((folder) => join(folder, 'index.lock')), {
      force: true,
    });
    const head = await git(root, ['rev-parse', 'HEAD']);
    const left = await this.wrapFiles(root, head, 'Left by a job that was cut short');
    return (await changedPaths(this.clone, head, left)).size > 0
      ? saveTree(this.clone, 'refs/goal-loop/left', left, [head])
      : undefined;
  }

  /** After `recover`. An earlier release worked in a linked worktree, and noted in the clone what its `setup` had left. */
  async begin(mark: string): Promise<void> {
    const { root } = this.notes;
    if (root && statIfPresent(join(root, '.git'))?.isFile()) {
      await removeFolder(root);
      rmSync(join(this.clone, 'info/exclude'), { force: true });
    }
    this.note({ mark, root: undefined });
  }

  /** Makes the workspace ready, and lays the job commit's files out on top of its parent. */
  async layOut(
    copy: ProjectCopy,
    { tree, parent }: { tree: string; parent: string },
    preparation: Preparation,
    context: PackageContext,
  ): Promise<void> {
    const { root } = copy;
    await copy.checkOut(parent);
    await copy.removeLeftovers();
    const problem = await copy.prepare(preparation, context);
    if (problem) throw new Refusal(problem);
    this.note({ root });
    if ((await changedPaths(root, parent, tree)).size === 0) return;
    await git(root, ['read-tree', '--reset', '-u', tree]);
    // Where the step's own dependencies do not install, the agent has come to mend that.
    await copy.prepare({ dir: preparation.dir }, context);
    await git(root, ['reset', '-q']);
  }

  /** True the first time that the slot sees the mark. */
  isNewRenewal(mark: string): boolean {
    const { renewals = [] } = this.notes;
    if (!renewals.includes(mark)) this.note({ renewals: [...renewals, mark].slice(-MOST_RENEWALS) });
    return !renewals.includes(mark);
  }

  release(): void {
    this.note({ mark: undefined });
  }
}

/** Runs work in the first slot of the job's loop that no process is using. */
export async function inSlot<T>({ exchange, ref }: Ticket, work: (slot: Slot) => Promise<T>): Promise<T> {
  const prefix = ref.split('/').slice(0, 3).join('/');
  const home = join(workersHome(), shortHash(exchange, prefix));
  for (let number = 1; ; number++) {
    const folder = join(home, `${number}`);
    if (busy.has(folder) || isLocked(`${folder}.lock`)) continue;
    busy.add(folder);
    return withLongLock(`${folder}.lock`, () => work(new Slot(join(home, 'clone.git'), folder))).finally(() =>
      busy.delete(folder),
    );
  }
}
