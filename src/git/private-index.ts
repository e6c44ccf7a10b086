import { copyFileSync, linkSync, mkdirSync, renameSync, rmSync, statSync, utimesSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { errorCode } from '../system/errors.ts';
import { statIfPresent } from '../system/files.ts';
import { git, tryGit } from '../system/git.ts';
import { stampOf } from '../workspace/file-stamps.ts';
import type { Change } from '../workspace/workspace.ts';

/** Git rereads files that are as young as the index, so a copy must not look newer than its original. */
export function copyIndex(from: string, to: string): void {
  const { atime, mtime } = statSync(from);
  rmSync(to, { force: true });
  copyFileSync(from, to);
  utimesSync(to, atime, mtime);
}

/** An index of the loop's own, so that nothing the agent stages or hides in the real one bears on a step. */
export class PrivateIndex {
  readonly env: NodeJS.ProcessEnv;
  private readonly real: string;
  /** The commit or tree that it holds, for as long as its file has this stamp. */
  private known: { holds: string; stamp: string } | undefined;
  private realStamp: string | undefined;

  constructor(
    private readonly root: string,
    gitDir: string,
    private readonly file: string,
    /** Where the objects of what is staged go, if not to this repository. */
    private readonly objectsEnv: NodeJS.ProcessEnv = {},
  ) {
    this.env = { GIT_INDEX_FILE: file };
    this.real = join(gitDir, 'index');
  }

  get holds(): string | undefined {
    return this.known?.stamp === stampOf('/', this.file) ? this.known.holds : undefined;
  }

  /** To be called after git has written the index. */
  nowHolds(holds: string): void {
    this.known = { holds, stamp: stampOf('/', this.file) };
  }

  async load(treeish: string): Promise<void> {
    // Callers hold the queue lock, so a lock file here is a dead process's.
    if (statIfPresent(`${this.file}.lock`)) rmSync(`${this.file}.lock`, { force: true });
    if (this.holds === treeish) return;
    if (!statIfPresent(this.file)) {
      mkdirSync(dirname(this.file), { recursive: true });
      // The real index brings what is known of each file, and the bits of a sparse checkout.
      if (statIfPresent(this.real)) copyIndex(this.real, this.file);
    }
    if ((await tryGit(this.root, ['read-tree', '--reset', treeish], { env: this.env })).exitCode !== 0) {
      rmSync(this.file, { force: true });
      await git(this.root, ['read-tree', treeish], { env: this.env });
    }
    this.nowHolds(treeish);
  }

  /** Adds the files as they are now, and returns the tree. */
  async stage(changes: Change[]): Promise<string> {
    const update = async (flags: string[], some: Change[]): Promise<void> => {
      const input = some.map(({ path }) => `${path}\0`).join('');
      if (input)
        await git(
          this.root,
          ['-c', 'core.safecrlf=false', '-c', 'core.ignorecase=false', 'update-index', ...flags, '-z', '--stdin'],
          {
            env: { ...this.env, ...this.objectsEnv },
            input,
          },
        );
    };
    await update(
      ['--force-remove'],
      changes.filter(({ kind }) => kind === 'deleted'),
    );
    await update(
      ['--add', '--remove', '--replace'],
      changes.filter(({ kind }) => kind !== 'deleted'),
    );
    return this.writeTree(this.objectsEnv);
  }

  /** Adds objects that git has already, and returns the tree. */
  async stageObjects(entries: { mode: string; id: string; path: string }[]): Promise<string> {
    const input = entries.map(({ mode, id, path }) => `${mode} ${id}\t${path}\0`).join('');
    await git(this.root, ['update-index', '--add', '--replace', '-z', '--index-info'], { env: this.env, input });
    // In a clone they may be its own, and so the tree must be too.
    return this.writeTree({});
  }

  /** Makes the next `load` start from the real index, which alone knows what a sparse checkout leaves out. */
  forget(): void {
    rmSync(this.file, { force: true });
  }

  private async writeTree(objectsEnv: NodeJS.ProcessEnv): Promise<string> {
    const tree = await git(this.root, ['write-tree'], { env: { ...this.env, ...objectsEnv } });
    this.nowHolds(tree);
    return tree;
  }

  async checkOut(paths: string[]): Promise<void> {
    if (paths.length === 0) return;
    const { holds } = this;
    await git(this.root, ['checkout-index', '-f', '-u', '-z', '--stdin'], {
      env: this.env,
      input: `${paths.join('\0')}\0`,
    });
    if (holds) this.nowHolds(holds);
  }

  /** Whether the real index may hold something that `publish` did not put there. */
  get realWasTouched(): boolean {
    return this.realStamp !== stampOf('/', this.real);
  }

  /** Returns a function that makes the real index again what it is now. */
  keepReal(): () => void {
    const kept = `${this.file}.real`;
    if (!statIfPresent(this.real)) return () => {};
    copyIndex(this.real, kept);
    return () => {
      renameSync(kept, this.file);
      this.publish();
    };
  }

  /** Makes the real index a copy of this one, under git's own lock. False where someone else holds that. */
  publish(): boolean {
    const draft = `${this.real}.goal-loop`;
    copyIndex(this.file, draft);
    try {
      linkSync(draft, `${this.real}.lock`);
    } catch (error) {
      if (errorCode(error) === 'EEXIST') return false;
      // A file system without hard links.
      copyIndex(draft, `${this.real}.lock`);
    } finally {
      rmSync(draft);
    }
    renameSync(`${this.real}.lock`, this.real);
    this.realStamp = stampOf('/', this.real);
    return true;
  }
}
