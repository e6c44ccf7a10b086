import { mkdirSync, rmSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { realPath } from '../anchor/locate.ts';
import { type CheckContext, runCommand } from '../checks/command.ts';
import { decidesInstall } from '../gate/migration.ts';
import { Refusal } from '../system/errors.ts';
import { readCache, readIfPresent, statIfPresent, writeAtomic } from '../system/files.ts';
import { changedPaths, git, NO_HOOKS, splitNul, tryGit } from '../system/git.ts';
import { shortHash } from '../system/hash.ts';
import { isLocked, withLongLock } from '../system/lock.ts';
import { endProcessTree } from '../system/process-tree.ts';
import { clipStart } from '../system/text.ts';
import { removeFolder } from '../workspace/folders.ts';
import { saveTree } from '../workspace/saves/saves.ts';
import type { Job, Ticket } from './jobs.ts';
import { Exchange, snapshot, unwrap } from './parcels.ts';

interface Notes {
  root?: string;
  /** Set while a job runs. */
  mark?: string | undefined;
  /** The command that was run, the files that it was run on, and what it left that git does not track. */
  setup?: { command: string; tree: string; made: string[] };
  scratch?: string | undefined;
}

const DEPENDENCIES = /(^|\/)(package\.json|pyproject\.toml|Gemfile(\.lock)?|composer\.json|mix\.lock)$/;
const busy = new Set<string>();

export function workersHome(): string {
  return realPath(join(process.env.XDG_STATE_HOME || join(homedir(), '.local/state'), 'goal-loop/remote'));
}

/** One working tree of a worker's clone. It has one job at a time, and keeps its installs between jobs. */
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

  /** A worker that was killed left its agent running, and that one's work in the files. Returns the ref that saves it. */
  async recover(): Promise<string | undefined> {
    const { root, mark } = this.notes;
    if (!mark || !root || !statIfPresent(root)) return undefined;
    await endProcessTree({ mark });
    rmSync(await git(root, ['rev-parse', '--git-path', 'index.lock']), { force: true });
    const tree = await snapshot(root);
    const isChanged = (await changedPaths(root, 'HEAD', tree)).size > 0;
    return isChanged
      ? saveTree(root, 'refs/goal-loop/left', tree, [await git(root, ['rev-parse', 'HEAD'])])
      : undefined;
  }

  /** Lays the parcel's files out, on top of its parent. Between jobs the index holds all that is not ignored. */
  async layOut(root: string, { tree, parent }: { tree: string; parent: string }, mark: string): Promise<void> {
    if (!statIfPresent(join(root, '.git')) || this.notes.root !== root) {
      await removeFolder(root);
      await withLongLock(`${this.clone}.lock`, () =>
        git(this.clone, [...NO_HOOKS, 'worktree', 'add', '-q', '-f', '-f', '--no-checkout', '--detach', root, parent]),
      );
      this.note({ root, setup: undefined });
    }
    this.note({ mark });
    await git(root, ['read-tree', '--reset', '-u', tree]);
    await git(root, ['reset', '-q', parent, '--']);
    if (statIfPresent(join(root, '.gitmodules'))) await tryGit(root, ['submodule', 'update', '--init', '--recursive']);
  }

  /** Runs `setup` once, and again where the dependencies have changed: the step may have installed them on another machine. */
  async setUp({ setup, scratch }: Job, tree: string, context: Omit<CheckContext, 'cwd' | 'timeoutMs'>): Promise<void> {
    const { root } = context;
    const done = this.notes.setup;
    const changed = done && done.tree !== tree ? await changedPaths(root, done.tree, tree).catch(() => undefined) : [];
    const isStale = !changed || [...changed].some((path) => decidesInstall(path) || DEPENDENCIES.test(path));
    const mustRun = setup && (done?.command !== setup.command || isStale);
    const ignored = async (): Promise<string[]> =>
      splitNul(await git(root, ['ls-files', '-z', '-oi', '--exclude-standard', '--directory']));
    if (mustRun || (scratch && scratch !== this.notes.scratch))
      for (const path of await ignored())
        if (!done?.made.some((own) => path.startsWith(own) || own.startsWith(path)))
          await removeFolder(join(root, path));
    if (scratch !== this.notes.scratch) this.note({ scratch });
    if (!mustRun) return;
    await git(root, ['read-tree', tree]);
    const result = await runCommand(setup.command, {
      ...context,
      cwd: join(root, setup.dir),
      timeoutMs: setup.timeoutMs,
    });
    // What it leaves, or rewrites, is no part of any step.
    const left = splitNul(await git(root, ['ls-files', '-z', '-o', '--exclude-standard', '--directory']));
    writeAtomic(
      join(this.clone, 'info/exclude'),
      left.map((path) => `/${path.replace(/[\\*?[ ]/g, '\\$&')}\n`).join('') +
        (readIfPresent(join(this.clone, 'info/exclude')) ?? ''),
    );
    await git(root, ['read-tree', '--reset', '-u', tree]);
    await git(root, ['reset', '-q']);
    if (result.passed) this.note({ setup: { command: setup.command, tree, made: await ignored() } });
    else if (!done && result.ending !== 'aborted')
      throw new Refusal(
        `The set-up command \`${setup.command}\` failed. Fix it, or \`setup\` in LOOP.md.\n${clipStart(result.output.trim(), 1500)}`,
      );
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
