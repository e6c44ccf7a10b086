import { rmdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { readIfPresent, statIfPresent } from '../system/files.ts';
import { fileAt, git, tryGit } from '../system/git.ts';
import type { Repository } from '../system/repository.ts';
import { listSome } from '../system/text.ts';
import { type CommitLimits, Committer } from './commit/committer.ts';
import { type HookedCommit, landStep, returnToBase } from './commit/land.ts';
import { coveredBy, stampOf, writtenBetween } from './file-stamps.ts';
import { flaggedFiles, renamedInCase } from './hidden-files.ts';
import { loopFiles } from './loop-files.ts';
import { openFolders } from './own/copies.ts';
import { OwnFiles, untrackedIn } from './own/own-files.ts';
import { PrivateIndex } from './private-index.ts';
import { readGitStep } from './read-step.ts';
import { lastMover, personMerged } from './reflog.ts';
import { saveStaged, saveStep, takeBackBranch } from './saves/save-step.ts';
import { AS_THE_LOOP, savesPrefix, takenOut } from './saves/saves.ts';
import { Strays } from './saves/strays.ts';
import { readStatus } from './status.ts';
import type { Keeping } from './submodules.ts';
import { commitInSubmodule, filesInSubmodules } from './submodules.ts';
import { agentBegan, commandUnderWay, forgetAgentsGit } from './under-way.ts';
import type { Change, LandingResult, Step, TreeAtStart, TreeStatus, Workspace, Write } from './workspace.ts';

export interface GitPlace {
  repository: Repository;
  project: string;
  /** The top of the person's checkout. */
  checkout: string;
  anchor: string;
  /** This working tree's private folder. */
  store: string;
  commitLimits(): CommitLimits;
  /** Whether the reflog tells the agent's moves from the person's, which it does not in a live chat. */
  marksAgent(): boolean;
  /** Tells the person what happened to a file of theirs. */
  notice?(message: string): void;
}

/** The trees of the commits that any worker has met last. */
const lastTrees = new Map<string, string>();

function noteTree(commit: string, tree: string): void {
  if (lastTrees.size > 200) lastTrees.clear();
  lastTrees.set(commit, tree);
}

/** Whether an undo might harm the person's work: HEAD has left the branch, or they have merged or are merging. */
function isHandsOff(start: TreeAtStart, { branch, underWay, merged }: TreeStatus): boolean {
  return start.branch !== undefined && (branch !== start.branch || underWay !== undefined || merged === true);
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

export class GitWorkspace implements Workspace {
  readonly inGit: boolean = true;
  readonly root: string;
  readonly index: PrivateIndex;
  readonly committer: Committer;
  readonly own: OwnFiles;
  readonly strays: Strays;
  readonly keeping: Keeping;
  hookedCommit: HookedCommit | undefined;
  private ignoresCase: boolean | undefined;
  private flagged: string[] = [];
  private readonly isLoopFile: (path: string) => boolean;
  /** What has been said since the step began. */
  private readonly said: Set<string> = new Set();

  constructor(readonly place: GitPlace) {
    this.root = place.repository.root;
    this.index = new PrivateIndex(this.root, place.repository.gitDir, join(place.store, 'index'));
    this.committer = new Committer(this.root, place.commitLimits);
    this.isLoopFile = loopFiles(this.root, place.anchor);
    this.own = new OwnFiles(this.root, place.store, this.isLoopFile, (message) => this.notice(message));
    this.keeping = { prefix: savesPrefix(place.project), checkout: place.checkout };
    this.strays = new Strays(join(place.store, 'strays.json'));
  }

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

  async tidy(byproducts: string[]): Promise<TreeStatus> {
    const status = await this.status();
    this.own.shieldOwnOutput(status);
    // Nothing is put back on a branch of the person's, or in the middle of their merge.
    if (status.underWay || (status.branch !== undefined && status.branch !== `goal-loop/${this.place.project}`))
      return status;
    if (this.index.realWasTouched) this.flagged = await flaggedFiles(this.root);
    status.ignored = status.ignored.concat(this.flagged, await filesInSubmodules(this.root, status.dirtySubmodules));
    status.miscased = (await this.renamedInCase()).map(([, now]) => now);
    const { strays, saved } = this.strays.collect(status);
    const written = [...status.files]
      .filter(([path, { kind }]) => kind !== 'added' && byproducts.includes(path))
      .map(([path, { kind }]): Change => ({ path, kind }));
    // The person may have been the last to write one.
    this.own.backups.refresh(written.map(({ path }) => path));
    await this.putBack([...strays, ...written]);
    for (const { path } of [...strays, ...written]) status.files.delete(path);
    if (strays.length > 0) this.notice(takenOut(strays, saved));
    await this.own.shieldLogs(status, this.own.backups.changed(untrackedIn(status)));
    return status;
  }

  startStep(status: TreeStatus, byproducts: string[]): TreeAtStart {
    this.said.clear();
    const excludes = readIfPresent(join(this.place.repository.commonDir, 'info/exclude')) ?? '';
    forgetAgentsGit(this.place.store);
    const own = this.own.take(status, byproducts);
    return {
      base: status.head,
      branch: status.branch,
      miscased: status.miscased,
      ...own,
      excludes,
      at: Date.now() + 1,
    };
  }

  async protectOwnFiles(start: TreeAtStart, byproducts: string[]): Promise<TreeStatus> {
    await this.index.load(start.base);
    const isByproduct = coveredBy(byproducts);
    let status = await this.statusAgainstIndex();
    const hasMoved = start.branch !== undefined && status.head !== start.base;
    const merged = hasMoved && this.place.marksAgent() && (await personMerged(this.root, start.base));
    if (status.dirtySubmodules?.length && !isHandsOff(start, { ...status, merged })) {
      const wasThere = coveredBy(start.ignored);
      for (const path of status.dirtySubmodules)
        await commitInSubmodule(this.root, path, (file) => !wasThere(file) && !isByproduct(file), this.keeping);
      status = await this.statusAgainstIndex();
    }
    status.merged = merged;
    this.own.shieldOwnOutput(status);
    this.own.rescue(start, status, isByproduct);
    this.own.shieldExposed(status, start, isByproduct);
    const touched = this.own.touched(start, isByproduct);
    await this.own.shieldLogs(status, touched);
    await this.own.shieldToolFolders(status, start, touched);
    await this.own.shieldRewritten(status, touched);
    return status;
  }

  async snapshot(start: TreeAtStart, seen: TreeStatus, byproducts: string[]): Promise<Step> {
    await this.index.load(start.base);
    return readGitStep(this, start, seen, byproducts);
  }

  async renamedInCase(): Promise<[string, string][]> {
    this.ignoresCase ??= (await tryGit(this.root, ['config', '--bool', 'core.ignorecase'])).stdout.trim() === 'true';
    return this.ignoresCase ? renamedInCase(this.root, this.index.env) : [];
  }

  /** A git command of the person's that has stopped half way here. */
  async underWay(): Promise<string | undefined> {
    const command = await commandUnderWay(this.place.repository);
    return command && !agentBegan(this.root, this.place.store, command) ? command : undefined;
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
    const commit = await git(this.root, args, { env: AS_THE_LOOP });
    noteTree(commit, tree);
    return commit;
  }

  fileAt(commit: string, path: string): Promise<Buffer | undefined> {
    return fileAt(this.root, commit, path);
  }

  async save(start: TreeAtStart, step: Step, name: string): Promise<string | undefined> {
    const saved = await saveStep(this, start, step, name);
    if (start.branch === undefined || !isHandsOff(start, step.status)) return saved;
    // No undo will follow.
    this.strays.note(start, start.branch, step, saved);
    if (!step.status.underWay && !step.status.merged) await takeBackBranch(this, start, start.branch, name);
    if (step.touchedOwn.length === 0) return saved;
    // A person who switches may have stashed them, and would find them in the way.
    if (!step.status.underWay && (await lastMover(this.root, 'HEAD')) !== 'person')
      this.own.backups.restore(step.touchedOwn);
    else
      this.notice(
        `Your ${listSome(step.touchedOwn)} from before the cycle is backed up in ${this.own.backups.folder}.`,
      );
    return saved;
  }

  saveStaged(start: TreeAtStart, name: string): Promise<void> {
    return saveStaged(this, start, name);
  }

  async undo(start: TreeAtStart, step: Step, name: string): Promise<void> {
    await returnToBase(this, start, step, name, () => {
      // What was written in the moment since the step was read is not under its ref.
      const late = step.changes.filter(({ path }) => stampOf(this.root, path) !== step.status.files.get(path)?.stamp);
      this.own.backups.refresh(late.map(({ path }) => path).filter((path) => !Object.hasOwn(start.own, path)));
      return this.putBack(step.changes);
    });
    const edited = step.changes.map(({ path }) => path).filter((path) => Object.hasOwn(start.own, path));
    this.own.backups.restore([...edited, ...step.touchedOwn]);
    this.own.restoreRemoved();
  }

  async land(start: TreeAtStart, step: Step, messages: string[], name: string): Promise<LandingResult> {
    const result = await landStep(this, start, step, messages, name);
    if (result.kind !== 'landed') return result;
    this.own.reportRemoved();
    if (result.commit) noteTree(result.commit, step.tree);
    return result;
  }

  refFor(name: string): string {
    return `${savesPrefix(this.place.project)}${name}`;
  }

  notice(message: string): void {
    if (!this.said.has(message)) this.place.notice?.(message);
    this.said.add(message);
  }

  /** Makes the files as the private index has them. */
  private async putBack(changes: Change[]): Promise<void> {
    const tracked = changes.filter(({ kind }) => kind !== 'added').map(({ path }) => path);
    for (const { path } of changes) openFolders(this.root, path);
    for (const { path, kind } of changes) if (kind === 'added') removeWithEmptyFolders(this.root, path);
    await this.index.checkOut(tracked);
    // An entry that is still a folder is a submodule, whose HEAD is in a repository of its own.
    const submodules = tracked.filter((path) => stampOf(this.root, path) === 'folder');
    const update = ['--literal-pathspecs', 'submodule', 'update', '--checkout', '--no-fetch', '--', ...submodules];
    if (submodules.length > 0) await tryGit(this.root, update, { env: this.index.env });
  }

  private async statusAgainstIndex(): Promise<TreeStatus> {
    const { holds } = this.index;
    // Asked twice: a command that ends while git reads the tree has moved HEAD from under that reading.
    const wasUnderWay = await this.underWay();
    const status = await readStatus(this.root, this.index.env, this.isLoopFile);
    if (holds) this.index.nowHolds(holds);
    await this.own.sift(status);
    status.underWay = wasUnderWay ?? (await this.underWay());
    return status;
  }
}
