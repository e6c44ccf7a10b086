import { returnToBase } from '../git/commit/land.ts';
import { lastMover, personMerged } from '../git/reflog.ts';
import { Leftovers } from '../git/saves/leftovers.ts';
import { takeBackBranch } from '../git/saves/save-step.ts';
import { takenOut } from '../git/saves/saves.ts';
import { readStatus, untrackedIn } from '../git/status.ts';
import { filesInSubmodules } from '../git/submodules.ts';
import { agentBegan, commandUnderWay } from '../git/under-way.ts';
import { inWorkerStore } from '../state/store.ts';
import { listSome } from '../system/text.ts';
import { coveredBy, stampOf } from './file-stamps.ts';
import type { GitPlace } from './git-workspace.ts';
import { GitWorkspace } from './git-workspace.ts';
import { flaggedFiles } from './hidden-files.ts';
import { OwnFiles } from './own/own-files.ts';
import type { OutsideStep } from './read-step.ts';
import type { Change, LandingResult, Step, TreeAtStart, TreeStatus } from './workspace.ts';

/** Whether an undo might harm the person's work: HEAD has left the branch, or they have merged or are merging. */
function isHandsOff(start: TreeAtStart, { branch, underWay, merged }: TreeStatus): boolean {
  return start.branch !== undefined && (branch !== start.branch || underWay !== undefined || merged === true);
}

/** The person's own checkout, where the loop must tell their files and their git commands from the agent's. */
export class CheckoutWorkspace extends GitWorkspace {
  readonly own: OwnFiles;
  readonly leftovers: Leftovers;
  private flagged: string[] = [];

  /** `marksAgent`: whether the reflog tells the agent's moves from the person's, which it does not in a live chat. */
  constructor(
    place: GitPlace,
    private readonly marksAgent: () => boolean,
  ) {
    super(place);
    this.own = new OwnFiles(this.root, place.store, this.isLoopFile, (message) => this.notice(message));
    this.leftovers = new Leftovers(inWorkerStore(place.store, 'leftovers'));
  }

  async tidy(checkArtifacts: string[]): Promise<TreeStatus> {
    const status = await this.status();
    this.own.ignoreOwnOutput(status);
    // Nothing is put back on a branch of the person's, or in the middle of their merge.
    if (status.underWay || (status.branch !== undefined && status.branch !== `goal-loop/${this.place.project}`))
      return status;
    if (this.index.realWasTouched) this.flagged = await flaggedFiles(this.root);
    status.ignored = status.ignored.concat(this.flagged, await filesInSubmodules(this.root, status.dirtySubmodules));
    status.miscased = (await this.renamedInCase()).map(([, now]) => now);
    const { leftovers, saved } = this.leftovers.collect(status);
    const written = [...status.files]
      .filter(([path, { kind }]) => kind !== 'added' && checkArtifacts.includes(path))
      .map(([path, { kind }]): Change => ({ path, kind }));
    // The person may have been the last to write one.
    this.own.backups.refresh(written.map(({ path }) => path));
    await this.putBack([...leftovers, ...written]);
    for (const { path } of [...leftovers, ...written]) status.files.delete(path);
    if (leftovers.length > 0) this.notice(takenOut(leftovers, saved));
    await this.own.ignoreLogs(status, this.own.backups.changed(untrackedIn(status)));
    return status;
  }

  protected filesAtStart(
    status: TreeStatus,
    checkArtifacts: string[],
  ): Pick<TreeAtStart, 'own' | 'ignored' | 'backedUp'> {
    return this.own.take(status, checkArtifacts);
  }

  /** Puts back the person's files that went by accident. */
  async afterTurn(start: TreeAtStart, checkArtifacts: string[]): Promise<TreeStatus> {
    await this.index.load(start.base);
    const isCheckArtifact = coveredBy(checkArtifacts);
    let status = await this.statusAgainstIndex();
    const hasMoved = start.branch !== undefined && status.head !== start.base;
    const merged = hasMoved && this.marksAgent() && (await personMerged(this.root, start.base));
    if (status.dirtySubmodules?.length && !isHandsOff(start, { ...status, merged })) {
      await this.commitInSubmodules(start, status, checkArtifacts);
      status = await this.statusAgainstIndex();
    }
    status.merged = merged;
    this.own.ignoreOwnOutput(status);
    this.own.rescue(start, status, isCheckArtifact);
    this.own.ignoreExposed(status, start, isCheckArtifact);
    const touched = this.own.touched(start, isCheckArtifact);
    await this.own.ignoreLogs(status, touched);
    await this.own.ignoreToolFolders(status, start, touched);
    await this.own.ignoreRewritten(status, touched);
    return status;
  }

  protected outsideStep(start: TreeAtStart, status: TreeStatus, checkArtifacts: string[]): OutsideStep {
    const { own } = this;
    const isCheckArtifact = coveredBy(checkArtifacts);
    const outside = new Set([...start.ignored, ...status.ignored, ...untrackedIn(status).filter(isCheckArtifact)]);
    const isQuiet = coveredBy([...own.ignoredForStep(), ...checkArtifacts.filter((path) => !path.endsWith('/'))]);
    const touched = own.touched(start, isCheckArtifact);
    const leftOut = own.leftOut.note(start, [...outside]).filter((path) => !isQuiet(path));
    return { touched, leftOut, made: () => own.leftOut.made() };
  }

  /** A git command of the person's that has stopped half way here. */
  async underWay(): Promise<string | undefined> {
    const command = await commandUnderWay(this.place.repository);
    return command && !agentBegan(this.root, this.place.store, command) ? command : undefined;
  }

  override async save(start: TreeAtStart, step: Step, name: string): Promise<string | undefined> {
    const saved = await super.save(start, step, name);
    if (start.branch === undefined || !isHandsOff(start, step.status)) return saved;
    // No undo will follow.
    this.leftovers.note(start, start.branch, step, saved);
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

  override async land(start: TreeAtStart, step: Step, messages: string[], name: string): Promise<LandingResult> {
    const result = await super.land(start, step, messages, name);
    if (result.kind === 'landed') this.own.reportRemoved();
    return result;
  }

  protected async statusAgainstIndex(): Promise<TreeStatus> {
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
