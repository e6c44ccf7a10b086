import { rmdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { type CommitLimits, Committer } from '../git/commit/committer.ts';
import { type HookedCommit, landStep } from '../git/commit/land.ts';
import { PrivateIndex } from '../git/private-index.ts';
import { saveStaged, saveStep } from '../git/saves/save-step.ts';
import { AS_THE_LOOP, savesPrefix, saveTree } from '../git/saves/saves.ts';
import type { Keeping } from '../git/submodules.ts';
import { commitInSubmodule } from '../git/submodules.ts';
import { forgetAgentsGit } from '../git/under-way.ts';
import { inWorkerStore } from '../state/store.ts';
import { readIfPresent, statIfPresent } from '../system/files.ts';
import { fileAt, git, tryGit } from '../system/git.ts';
import type { Repository } from '../system/repository.ts';
import { coveredBy, stampOf, writtenBetween } from './file-stamps.ts';
import { renamedInCase } from './hidden-files.ts';
import { loopFiles } from './loop-files.ts';
import { openFolders } from './own/copies.ts';
import type { OutsideStep } from './read-step.ts';
import { readGitStep } from './read-step.ts';
import type { Change, LandingResult, Step, TreeAtStart, TreeStatus, Workspace, Write } from './workspace.ts';

export interface GitPlace {
  /** The working tree's own. */
  repository: Repository;
  project: string;
  /** The top of the person's checkout. */
  checkout: string;
  anchor: string;
  /** This working tree's private folder. */
  store: string;
  commitLimits(): CommitLimits;
  /** Tells the person what happened to a file of theirs. */
  notice?(message: string): void;
}

/** The trees of the commits that any worker has met last. */
const lastTrees = new Map<string, string>();

function noteTree(commit: string, tree: string): void {
  if (lastTrees.size > 200) lastTrees.clear();
  lastTrees.set(commit, tree);
}

function removeWithEmptyFolders(root: string, path: string): void {
  // A folder here is a submodule that the step added. It stays, as a repository of its own.
  if (stampOf(root, path) !== 'folder') rmSync(join(root, path), { force: true });
  try {
    for (let folder = dirname(path); folder !== '.'; folder = dirname(folder)) rmdirSync(join(root, folder));
  } catch {
    // The folder has other files.
  }
}

/** What a step in git needs, whether the working tree is the person's checkout or a private copy. */
export abstract class GitWorkspace implements Workspace {
  readonly inGit: boolean = true;
  readonly root: string;
  readonly index: PrivateIndex;
  readonly committer: Committer;
  readonly keeping: Keeping;
  hookedCommit: HookedCommit | undefined;
  protected readonly isLoopFile: (path: string) => boolean;
  private ignoresCase: boolean | undefined;
  /** What has been said since the step began. */
  private readonly said: Set<string> = new Set();

  /** `objectsEnv` has git write the objects of a step to the person's repository. */
  constructor(
    readonly place: GitPlace,
    private readonly objectsEnv: NodeJS.ProcessEnv = {},
  ) {
    this.root = place.repository.root;
    this.index = new PrivateIndex(this.root, place.repository.gitDir, inWorkerStore(place.store, 'index'), objectsEnv);
    this.committer = new Committer(this.root, place.commitLimits);
    this.isLoopFile = loopFiles(this.root, place.anchor);
    this.keeping = { prefix: savesPrefix(place.project), checkout: place.checkout };
  }

  abstract tidy(checkArtifacts: string[]): Promise<TreeStatus>;
  abstract afterTurn(start: TreeAtStart, checkArtifacts: string[]): Promise<TreeStatus>;
  abstract undo(start: TreeAtStart, step: Step, name: string): Promise<void>;
  /** Sorts out what is no part of the step. */
  protected abstract outsideStep(start: TreeAtStart, status: TreeStatus, checkArtifacts: string[]): OutsideStep;
  /** The files that are there already, and can be no part of the step. */
  protected abstract filesAtStart(
    status: TreeStatus,
    checkArtifacts: string[],
  ): Pick<TreeAtStart, 'own' | 'ignored' | 'backedUp'>;
  protected abstract statusAgainstIndex(): Promise<TreeStatus>;

  async status(): Promise<TreeStatus> {
    const sparse = statIfPresent(join(this.place.repository.gitDir, 'info/sparse-checkout'));
    if (sparse && this.index.realWasTouched) this.index.forget();
    await this.index.load(this.index.holds ?? 'HEAD');
    const status = await this.statusAgainstIndex();
    if (this.index.holds === 'HEAD') this.index.nowHolds(status.head);
    // A branch with no commit, as after `git switch --orphan`, has no id.
    if (this.index.holds === status.head || !/^\w+$/.test(status.head)) return status;
    await this.index.load(status.head);
    return this.statusAgainstIndex();
  }

  startStep(status: TreeStatus, checkArtifacts: string[]): TreeAtStart {
    this.said.clear();
    const excludes = readIfPresent(join(this.place.repository.commonDir, 'info/exclude')) ?? '';
    forgetAgentsGit(this.place.store);
    const { head: base, branch, miscased } = status;
    return { base, branch, miscased, ...this.filesAtStart(status, checkArtifacts), excludes, at: Date.now() + 1 };
  }

  async snapshot(start: TreeAtStart, seen: TreeStatus, checkArtifacts: string[]): Promise<Step> {
    await this.index.load(start.base);
    return readGitStep(this, start, seen, checkArtifacts, this.outsideStep(start, seen, checkArtifacts));
  }

  async renamedInCase(): Promise<[string, string][]> {
    this.ignoresCase ??= (await tryGit(this.root, ['config', '--bool', 'core.ignorecase'])).stdout.trim() === 'true';
    return this.ignoresCase ? renamedInCase(this.root, this.index.env) : [];
  }

  async writtenSince(step: Step): Promise<Write[]> {
    await this.index.load(step.tree);
    const now = await this.statusAgainstIndex();
    const written = writtenBetween(step.status, now);
    const again = step.changes
      .filter(({ path }) => !now.files.has(path) && stampOf(this.root, path) !== step.status.files.get(path)?.stamp)
      .map((change) => ({ ...change, same: true }));
    return [...written, ...again];
  }

  async treeOf(commit: string): Promise<string> {
    const tree = lastTrees.get(commit) ?? (await git(this.root, ['rev-parse', `${commit}^{tree}`]));
    noteTree(commit, tree);
    return tree;
  }

  /** A commit that no ref holds, and that never reaches the branch. */
  async draftCommit(tree: string, parent: string): Promise<string> {
    const args = ['commit-tree', '--no-gpg-sign', '-p', parent, '-m', 'goal-loop: a step that waits to land', tree];
    const commit = await git(this.root, args, { env: { ...AS_THE_LOOP, ...this.objectsEnv } });
    noteTree(commit, tree);
    return commit;
  }

  fileAt(commit: string, path: string): Promise<Buffer | undefined> {
    return fileAt(this.root, commit, path);
  }

  save(start: TreeAtStart, step: Step, name: string): Promise<string | undefined> {
    return saveStep(this, start, step, name);
  }

  saveStaged(start: TreeAtStart, name: string): Promise<void> {
    return saveStaged(this, start, name);
  }

  async land(start: TreeAtStart, step: Step, messages: string[], name: string): Promise<LandingResult> {
    const result = await landStep(this, start, step, messages, name);
    if (result.kind === 'landed' && result.commit) noteTree(result.commit, step.tree);
    return result;
  }

  /** Keeps a tree under a ref of the person's repository, and returns the ref. */
  saveTree(name: string, tree: string, parents: string[]): Promise<string> {
    return saveTree(this.place.checkout, `${savesPrefix(this.place.project)}${name}`, tree, parents);
  }

  notice(message: string): void {
    if (!this.said.has(message)) this.place.notice?.(message);
    this.said.add(message);
  }

  /** Makes the files as the private index has them. */
  protected async putBack(changes: Change[]): Promise<void> {
    const tracked = changes.filter(({ kind }) => kind !== 'added').map(({ path }) => path);
    for (const { path } of changes) openFolders(this.root, path);
    for (const { path, kind } of changes) if (kind === 'added') removeWithEmptyFolders(this.root, path);
    await this.index.checkOut(tracked);
    // An entry that is still a folder is a submodule, whose HEAD is in a repository of its own.
    const submodules = tracked.filter((path) => stampOf(this.root, path) === 'folder');
    const update = ['--literal-pathspecs', 'submodule', 'update', '--checkout', '--no-fetch', '--', ...submodules];
    if (submodules.length > 0) await tryGit(this.root, update, { env: this.index.env });
  }

  /** Commits what the step has changed inside submodules, there. */
  protected async commitInSubmodules(start: TreeAtStart, status: TreeStatus, checkArtifacts: string[]): Promise<void> {
    const isOutside = coveredBy([...start.ignored, ...checkArtifacts]);
    for (const path of status.dirtySubmodules ?? [])
      await commitInSubmodule(this.root, path, (file) => !isOutside(file), this.keeping);
  }
}
