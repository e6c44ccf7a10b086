import { basename, dirname, join } from 'node:path';
import { siftUntracked, untrackedIn } from '../../git/status.ts';
import { HOME_FOLDER } from '../../state/paths.ts';
import { inWorkerStore } from '../../state/store.ts';
import { sleep } from '../../system/duration.ts';
import { readBytes, readCache, statIfPresent, writeAtomic } from '../../system/files.ts';
import { shortHash } from '../../system/hash.ts';
import { listSome } from '../../system/text.ts';
import { coveredBy, isBuildOutput, looksSecret, stampOf } from '../file-stamps.ts';
import { trackedFolders } from '../folders.ts';
import { isLitter, isOwnOutput, isToolState, toolFolderOf } from '../loop-files.ts';
import type { TreeAtStart, TreeStatus } from '../workspace.ts';
import { Backups, filesWorthKeeping } from './backups.ts';
import { lstatIfPresent, unlessForbidden } from './copies.ts';
import { LeftOut } from './left-out.ts';
import { beingWritten } from './open-files.ts';

/** A program removes these when it is done with them, and an old one put back could harm its database. */
const TRANSIENT = /(-wal|-shm|-journal|\.pid|\.lock)$/;

/** How long a changed file is watched, to see whether it changes with no agent running. */
const WATCH_MS = 1000;

/** The person's uncommitted files in one working tree: which they are, their backups, and putting them back. */
export class OwnFiles {
  readonly backups: Backups;
  readonly leftOut: LeftOut;
  /**
   * Lists untracked files that count as ignored although git does not ignore them: logs, those that an editor keeps
   * rewriting, and those whose ignore rule a step took away.
   */
  private readonly ignoredFile: string;
  /** For each untracked file that a step was blamed for changing: what it held then. */
  private readonly blamedFile: string;
  /** What has been said of files with no backup. */
  private readonly warned = new Set<string>();
  /** An ignored file that only `git clean -x` would remove. */
  private readonly canary: string;
  /** The ignored files that the step had removed when it was last read. */
  private removed: string[] = [];

  constructor(
    private readonly root: string,
    store: string,
    private readonly isLoopFile: (path: string) => boolean,
    private readonly notice: (message: string) => void,
  ) {
    this.backups = new Backups(root, inWorkerStore(store, 'backups'));
    this.leftOut = new LeftOut(root, inWorkerStore(store, 'leftOut'), this.backups);
    this.blamedFile = inWorkerStore(store, 'blamed');
    this.ignoredFile = inWorkerStore(store, 'ignoredForStep');
    this.canary = join(root, HOME_FOLDER, '.present');
  }

  /** Takes out of the status's files all that can be no part of a step. */
  async sift(status: TreeStatus): Promise<void> {
    await siftUntracked(this.root, status);
    const untracked = untrackedIn(status);
    for (const path of untracked.length > 0 ? untracked.filter(coveredBy(this.ignoredForStep())) : [])
      this.setAside(status, path);
  }

  /** An editor also adds and removes files in its folder. That is one in which the person has files, and git has none. */
  async ignoreToolFolders(status: TreeStatus, start: TreeAtStart, touched: string[]): Promise<void> {
    const removed = touched.filter(
      (path) => start.own[path] === 'untracked' && isToolState(path) && !status.files.has(path),
    );
    const added = untrackedIn(status).filter((path) => isToolState(path) && !Object.hasOwn(start.own, path));
    if (removed.length + added.length === 0) return;
    const persons = [...Object.keys(start.own), ...this.ignoredForStep()].flatMap((path) => toolFolderOf(path) ?? []);
    const tracked = await trackedFolders(this.root, persons);
    const isEditors = coveredBy(persons.filter((folder) => !tracked.has(folder)));
    const restored = this.backups.restore(removed);
    if (restored.length > 0) this.notice(`Your ${listSome(restored)} had been removed, and is back from its backup.`);
    const editors = added.filter(isEditors);
    if (editors.length > 0) this.notice(`Left out of the commit, as a tool's own: ${listSome(editors)}.`);
    this.ignoreForStep(status, [...restored, ...editors]);
  }

  /** Nobody is to blame for a file that a tool owns, or that comes out different each time. */
  async ignoreRewritten(status: TreeStatus, touched: string[]): Promise<void> {
    const suspects = touched.filter((path) => status.files.get(path)?.kind === 'added');
    if (suspects.length === 0) return;
    const blamed = new Map(readCache<[string, string][]>(this.blamedFile));
    const contentOf = (path: string): string =>
      shortHash(
        `${lstatIfPresent(join(this.root, path))?.size}`,
        unlessForbidden(() => readBytes(join(this.root, path), 0, 1 << 20).toString('latin1')) ?? '',
      );
    const files = suspects.filter((path) => lstatIfPresent(join(this.root, path))?.isFile());
    const fresh = files.filter((path) => !blamed.has(path) && !isToolState(path));
    for (const path of fresh) blamed.set(path, contentOf(path));
    if (fresh.length > 0) {
      writeAtomic(this.blamedFile, JSON.stringify([...blamed]));
      await sleep(WATCH_MS);
    }
    const rewritten = files.filter((path) => isToolState(path) || blamed.get(path) !== contentOf(path));
    this.ignoreForStep(status, rewritten);
    if (rewritten.length > 0)
      this.notice(
        `Something keeps rewriting your untracked ${listSome(rewritten)}, which now counts as ignored. Your version is in ${this.backups.folder}.`,
      );
  }

  /** A file that a program is writing, as in `run | tee out.txt`, changes with no step to blame. */
  async ignoreLogs(status: TreeStatus, suspects: string[]): Promise<void> {
    const untracked = suspects.filter((path) => status.files.get(path)?.kind === 'added');
    this.ignoreForStep(status, await beingWritten(this.root, untracked));
  }

  ignoreOwnOutput(status: TreeStatus): void {
    this.ignoreForStep(
      status,
      untrackedIn(status).filter((path) => isOwnOutput(this.root, path)),
    );
  }

  /** What was ignored when a step began stays so, in that step and in all later ones, unless an agent made it. */
  ignoreExposed(status: TreeStatus, start: TreeAtStart, isCheckArtifact: (path: string) => boolean): void {
    const wasIgnored = coveredBy(start.ignored);
    const suspects = untrackedIn(status).filter((path) => wasIgnored(path) && !isCheckArtifact(path));
    const isAgents = coveredBy(suspects.length > 0 ? this.leftOut.made() : []);
    const exposed = suspects.filter((path) => !isAgents(path) || looksSecret(path));
    if (exposed.length === 0) return;
    this.ignoreForStep(status, exposed);
    this.notice(`The step took away the ignore rule for ${listSome(exposed)}. The loop still never commits that.`);
  }

  /** Sorts the status's files, and backs them up. */
  take(status: TreeStatus, checkArtifacts: string[]): Pick<TreeAtStart, 'own' | 'ignored' | 'backedUp'> {
    const isCheckArtifact = coveredBy(checkArtifacts);
    const untracked = untrackedIn(status);
    const logs = untracked.filter((path) => path.endsWith('.log') && !isCheckArtifact(path));
    const ignored = [...status.ignored, ...logs, ...untracked.filter(isCheckArtifact)];
    const isIgnored = coveredBy(ignored);
    const ignoredForStep = this.ignoredForStep();
    const stillThere = [...ignoredForStep.filter(isIgnored), ...logs];
    if (stillThere.join('\0') !== ignoredForStep.join('\0')) writeAtomic(this.ignoredFile, JSON.stringify(stillThere));
    const own: TreeAtStart['own'] = Object.fromEntries(
      [...status.files]
        .filter(([path, { kind }]) => kind !== 'added' || !isIgnored(path))
        .map(([path, { kind }]) => [path, kind === 'added' ? 'untracked' : 'edited']),
    );
    const { files, unsaved } = filesWorthKeeping(this.root, ignored);
    const backedUp = files.filter(
      (path) => !this.isLoopFile(path) && !isLitter(path) && stampOf(this.root, path) !== 'missing',
    );
    const { unread, linked } = this.backups.refresh([...Object.keys(own), ...backedUp]);
    this.warnOnce(unsaved, 'is past the limit of 5,000 ignored files, and has no backup');
    this.warnOnce(unread, 'cannot be read, and has no backup');
    this.warnOnce(linked, 'is too large to copy: its backup survives a removal, but not a change in place');
    if (statIfPresent(dirname(this.canary)) && !statIfPresent(this.canary)) writeAtomic(this.canary, '');
    return { own, ignored, backedUp };
  }

  /** The person's files that were changed or removed during the step. */
  touched(start: TreeAtStart, isCheckArtifact: (path: string) => boolean): string[] {
    const changed = this.backups.changed(Object.keys(start.own).filter((path) => !isCheckArtifact(path)));
    const isIgnoredForStep = coveredBy(this.ignoredForStep());
    return changed.filter((path) => !isIgnoredForStep(path));
  }

  /**
   * Puts back ignored files that went by accident. One that has gone may be the step's purpose, as in a drained
   * queue; a sweep of them all is not, and nor is the loss of a secret, a log or a whole repository.
   */
  rescue(start: TreeAtStart, status: TreeStatus, isCheckArtifact: (path: string) => boolean): void {
    const cleaned = this.wasCleaned(start);
    const missing = this.missing(start.backedUp).filter((path) => cleaned || !TRANSIENT.test(path));
    const rulesChanged = [...status.files.keys()].some((path) => basename(path) === '.gitignore');
    const repositories = missing.flatMap((path) => /^(.+\/)\.git\/HEAD$/.exec(path)?.[1] ?? []);
    const isPrecious = coveredBy(missing.length > 0 ? [...this.ignoredForStep(), ...repositories] : []);
    const lost = missing.filter((path) => cleaned || rulesChanged || looksSecret(path) || isPrecious(path));
    const restored = this.backups.restore(lost);
    if (restored.length > 0) this.notice(`Your ${listSome(restored)} had been removed, and is back from its backup.`);
    const isBack = new Set(restored);
    this.removed = missing.filter((path) => !isBack.has(path) && !isCheckArtifact(path));
    const built = cleaned ? this.missing(start.ignored.filter(isBuildOutput)) : [];
    if (built.length > 0) this.notice(`${listSome(built)} was removed, and has no backup. Install or build it again.`);
  }

  /** For a step that is kept. */
  reportRemoved(): void {
    if (this.removed.length > 0)
      this.notice(
        `The step removed the ignored ${listSome(this.removed)}. There is a backup in ${this.backups.folder}.`,
      );
  }

  /** For a step that is undone. */
  restoreRemoved(): void {
    this.backups.restore(this.missing(this.removed));
  }

  private warnOnce(paths: string[], problem: string): void {
    if (paths.length === 0 || this.warned.has(problem)) return;
    this.warned.add(problem);
    this.notice(`Your ${listSome(paths)} ${problem}.`);
  }

  private missing(paths: string[]): string[] {
    return paths.filter((path) => stampOf(this.root, path) === 'missing');
  }

  private wasCleaned({ ignored }: TreeAtStart): boolean {
    if (statIfPresent(dirname(this.canary))) return !statIfPresent(this.canary);
    return this.missing(ignored).length === ignored.length;
  }

  ignoredForStep(): string[] {
    return readCache<string[]>(this.ignoredFile) ?? [];
  }

  private ignoreForStep(status: TreeStatus, paths: string[]): void {
    if (paths.length === 0) return;
    writeAtomic(this.ignoredFile, JSON.stringify([...this.ignoredForStep(), ...paths]));
    for (const path of paths) this.setAside(status, path);
  }

  private setAside(status: TreeStatus, path: string): void {
    status.files.delete(path);
    status.ignored.push(path);
  }
}
