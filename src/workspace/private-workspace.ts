import { readdirSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { returnToBase } from '../git/commit/land.ts';
import { holdsIgnored } from '../git/saves/save-step.ts';
import { howToGetBack } from '../git/saves/saves.ts';
import { readStatus, siftUntracked, untrackedIn } from '../git/status.ts';
import { readCache, readIfPresent, statIfPresent, writeAtomic } from '../system/files.ts';
import { git, resolveCommit, tryGit } from '../system/git.ts';
import { listSome } from '../system/text.ts';
import { copyObjects, setHead, writingTo } from './copy/clone.ts';
import { changedCopies } from './copy/local-files.ts';
import { filesMadeIn, moveToKept, werePackagesWritten } from './copy/made-files.ts';
import type { ProjectCopy } from './copy/project-copy.ts';
import { checkOutSubmodules, newSubmodulesAmong, removeSubmodule } from './copy/submodules.ts';
import { coveredBy, looksSecret, stampOf } from './file-stamps.ts';
import { type GitPlace, GitWorkspace } from './git-workspace.ts';
import type { OutsideStep } from './read-step.ts';
import {
  type Change,
  collectStep,
  type LandingResult,
  type Step,
  type TreeAtStart,
  type TreeStatus,
} from './workspace.ts';

const isCommit = (head: string): boolean => /^\w+$/.test(head);

/** An agent's own copy of the project. Only agents write here, so all that differs from the commit is the step. */
export class PrivateWorkspace extends GitWorkspace {
  /** Has the time at which a step began that was then undone. */
  private readonly undoneFile: string;

  /** `kept` is where files go that an agent made, and that are in no commit. */
  constructor(
    place: Omit<GitPlace, 'repository'>,
    readonly copy: ProjectCopy,
    private readonly kept: string,
  ) {
    const gitDir = join(copy.root, '.git');
    super(
      { ...place, repository: { root: copy.root, gitDir, commonDir: gitDir } },
      writingTo(copy.original.source.repository, copy.root),
    );
    this.undoneFile = join(copy.folder, '.undone.json');
  }

  tidy(): Promise<TreeStatus> {
    return this.status();
  }

  /** Between steps: makes the files those of the commit, and saves whatever else is there. */
  async goTo(commit: string, checkArtifacts: string[]): Promise<TreeStatus> {
    if (this.copy.notes.commit !== commit) await this.removeIfCommitIsGone();
    if (this.copy.exists) {
      const status = await this.clearAway(checkArtifacts);
      const isThere = status.head === commit && [...status.files.values()].every(({ kind }) => kind === 'added');
      if (isThere && this.copy.notes.commit === commit) return status;
    }
    await this.checkOut(commit);
    return this.status();
  }

  async checkOut(commit: string): Promise<void> {
    await this.copy.checkOut(commit);
    this.index.forget();
  }

  /** Removes the workspace, once all that was made in it is under a ref or has been moved to a named place. */
  async free(checkArtifacts: string[]): Promise<void> {
    await this.removeIfCommitIsGone();
    if (this.copy.exists) {
      const status = await this.clearAway(checkArtifacts);
      this.keep([...status.ignored, ...untrackedIn(status)]);
    }
    await this.copy.remove();
    this.index.forget();
  }

  async afterTurn(start: TreeAtStart, checkArtifacts: string[]): Promise<TreeStatus> {
    await this.restoreGit(start.base);
    await this.index.load(start.base);
    const status = await this.statusAgainstIndex();
    if (!status.dirtySubmodules?.length) return status;
    await this.commitInSubmodules(start, status, checkArtifacts);
    return this.statusAgainstIndex();
  }

  override snapshot(start: TreeAtStart, seen: TreeStatus, checkArtifacts: string[]): Promise<Step> {
    // Its rules are the loop's own again, so none of them hides a file of the step.
    const excludes = readIfPresent(join(this.root, '.git/info/exclude')) ?? '';
    return super.snapshot({ ...start, excludes }, seen, checkArtifacts);
  }

  async undo(start: TreeAtStart, step: Step, name: string): Promise<void> {
    writeAtomic(this.undoneFile, JSON.stringify(readCache<number>(this.undoneFile) ?? start.at ?? 0));
    await returnToBase(this, start, step, name, async () => {
      await this.removeAddedSubmodules(step.changes);
      await this.putBack(step.changes);
      await checkOutSubmodules(
        this.root,
        this.place.checkout,
        start.base,
        new Set(step.changes.map(({ path }) => path)),
      );
    });
  }

  override async land(start: TreeAtStart, step: Step, messages: string[], name: string): Promise<LandingResult> {
    if (isCommit(step.status.head)) setHead(this.root, this.copy.original.branch, step.status.head);
    const result = await super.land(start, step, messages, name);
    if (result.kind !== 'landed') return result;
    if (result.commit) await this.share([result.commit]);
    this.copy.note({ commit: result.commit ?? start.base });
    rmSync(this.undoneFile, { force: true });
    return result;
  }

  override async saveTree(name: string, tree: string, parents: string[]): Promise<string> {
    await this.share([tree, ...parents]);
    return super.saveTree(name, tree, parents);
  }

  /** Gives the person's repository these commits. */
  share(commits: string[]): Promise<void> {
    return copyObjects(this.root, this.copy.original.source.repository, commits);
  }

  protected filesAtStart(
    status: TreeStatus,
    checkArtifacts: string[],
  ): Pick<TreeAtStart, 'own' | 'ignored' | 'backedUp'> {
    return {
      own: {},
      ignored: [...status.ignored, ...untrackedIn(status).filter(coveredBy(checkArtifacts))],
      backedUp: [],
    };
  }

  protected outsideStep({ at }: TreeAtStart, status: TreeStatus): OutsideStep {
    const isWritten = (entry: string): boolean => !filesMadeIn(this.copy, [entry], at).next().done;
    const isLocal = coveredBy(this.copy.localPaths());
    return {
      touched: [],
      leftOut: status.ignored.filter(isWritten),
      made: () => [...filesMadeIn(this.copy, status.ignored)].filter((path) => !isLocal(path)),
    };
  }

  protected async statusAgainstIndex(): Promise<TreeStatus> {
    const { holds } = this.index;
    const status = await readStatus(this.root, this.index.env, this.isLoopFile);
    if (holds) this.index.nowHolds(holds);
    await siftUntracked(this.root, status);
    // A rule in the step's .gitignore can override the one that keeps these out of a commit.
    for (const path of untrackedIn(status).filter(coveredBy(this.copy.localPaths()))) {
      status.files.delete(path);
      status.ignored.push(path);
    }
    for (const path of await newSubmodulesAmong(this.root, status.ignored)) {
      status.ignored = status.ignored.filter((entry) => entry !== `${path}/`);
      status.files.set(path, { kind: 'added', stamp: 'folder' });
      status.dirtySubmodules?.push(path);
    }
    return { ...status, branch: undefined };
  }

  /** Their commits are under refs by now. */
  private async removeAddedSubmodules(changes: Change[]): Promise<void> {
    for (const { path, kind } of changes) {
      if (kind !== 'added' || stampOf(this.root, path) !== 'folder') continue;
      const inside = await readStatus(join(this.root, path), {}, () => false);
      this.keep([...inside.ignored, ...untrackedIn(inside)].map((entry) => `${path}/${entry}`));
      await removeSubmodule(this.root, path);
    }
  }

  /** Takes back what was done to git's settings and hooks. `commit` is for a HEAD that leads nowhere. */
  private async restoreGit(commit: string): Promise<void> {
    const { copy, root } = this;
    const hadHead = statIfPresent(join(root, '.git/HEAD'));
    await copy.restoreGit();
    if (!hadHead) setHead(root, copy.original.branch, commit);
    await copy.restoreHooks();
  }

  /**
   * The person may have cloned the project anew in the same place, or have had git prune a branch that they reset. Nothing
   * then tells what was changed here, so all of the files are kept.
   */
  private async removeIfCommitIsGone(): Promise<void> {
    const { copy, root } = this;
    if (!copy.exists || (await resolveCommit(this.place.checkout, copy.notes.commit ?? ''))) return;
    const entries = readdirSync(root, { withFileTypes: true }).filter(({ name }) => name !== '.git');
    this.keep(entries.map((entry) => (entry.isDirectory() ? `${entry.name}/` : entry.name)));
    await copy.remove();
    this.index.forget();
  }

  /** Leaves nothing of an earlier step. Returns the status after that. */
  private async clearAway(checkArtifacts: string[]): Promise<TreeStatus> {
    const { copy, root } = this;
    const last = copy.notes.commit ?? '';
    await this.restoreGit(last);
    let status = await this.status();
    await this.saveLooseCommits(status);
    if (!isCommit(status.head)) {
      setHead(root, copy.original.branch, last);
      status = await this.status();
    }
    if (status.dirtySubmodules?.length || ![...status.files.keys()].every(coveredBy(checkArtifacts))) {
      await this.undoChangesOfNoCycle(status, checkArtifacts);
      status = await this.status();
    }
    const undoneSince = readCache<number>(this.undoneFile);
    if (undoneSince !== undefined) {
      this.keep(status.ignored, undoneSince);
      if (await werePackagesWritten(copy, undoneSince)) await copy.packages().forget();
      rmSync(this.undoneFile);
    }
    // The checks have the person's settings, and the next agent must work with the same.
    this.keep(
      changedCopies(root, copy.notes.files).filter((path) => looksSecret(path) && stampOf(root, path) !== 'missing'),
    );
    return status;
  }

  /** A crash, a job that an agent left running, or the person may have left them. */
  private async undoChangesOfNoCycle(status: TreeStatus, checkArtifacts: string[]): Promise<void> {
    const start = this.startStep(status, checkArtifacts);
    const step = await collectStep(this, start, checkArtifacts);
    const name = basename(this.copy.folder);
    const saved = await this.save(start, step, name);
    if (!saved) return;
    await this.undo(start, step, name);
    this.notice(`${this.root} had changes of no cycle, which were undone. To get them back: ${howToGetBack(saved)}`);
  }

  /** The workspace's branches and stashes do not outlast a step, so each commit that only they have gets a ref. */
  private async saveLooseCommits({ head, ignored }: TreeStatus): Promise<void> {
    const { copy, root } = this;
    const base = copy.notes.commit ?? head;
    const hasOwnRefs = copy.hasOwnRefs();
    // The loop's own commits and the agent's have another word in the reflog.
    const hasPersonsCommit = /\tcommit/.test(readIfPresent(join(root, '.git/logs/HEAD')) ?? '');
    if (head === base && !hasOwnRefs && !hasPersonsCommit) return;
    const refs = await git(root, ['for-each-ref', '--format=%(objectname)', 'refs/heads']);
    const stashes = statIfPresent(join(root, '.git/logs/refs/stash'))
      ? await git(root, ['stash', 'list', '--format=%H'])
      : '';
    const moves = await tryGit(root, ['log', '--walk-reflogs', '--format=%H', '--grep-reflog=^commit', 'HEAD', '--']);
    for (const commit of new Set(
      [head, ...moves.stdout.split('\n'), ...refs.split('\n'), ...stashes.split('\n')].filter(isCommit),
    )) {
      if ((await resolveCommit(this.place.checkout, commit)) || (await holdsIgnored(root, { base, ignored }, commit)))
        continue;
      const ref = await this.saveTree(`${basename(copy.folder)}-commit`, commit, [commit]);
      this.notice(`${root} had the commit ${commit.slice(0, 7)}, which no step holds. It is kept under ${ref}.`);
    }
  }

  private keep(entries: string[], since = 0): void {
    const paths = [...filesMadeIn(this.copy, entries, since)];
    if (paths.length === 0) return;
    const place = moveToKept(this.root, paths, this.kept, basename(this.copy.folder));
    const named = entries.filter((entry) => paths.some(coveredBy([entry])));
    this.notice(
      `The agent's workspace had files that are in no commit: ${listSome(named, 20)}. They are now in ${place}.`,
    );
  }
}
