import { rmdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { HOME_FOLDER } from '../anchor/paths.ts';
import { readIfPresent, statIfPresent, writeAtomic } from '../system/files.ts';
import { fileAt } from '../system/git.ts';
import type { Repository } from '../system/repository.ts';
import { Backups, filesWorthKeeping } from './backups.ts';
import { type CommitLimits, Committer } from './committer.ts';
import { coveredBy, stampOf, writtenBetween } from './file-stamps.ts';
import { hiddenFiles } from './hidden-files.ts';
import { landStep, returnToBase } from './land.ts';
import { isLitter, loopFiles } from './loop-files.ts';
import { PrivateIndex } from './private-index.ts';
import { savesPrefix, saveTree } from './saves.ts';
import { readStatus } from './status.ts';
import type { Change, Ground, LandingResult, Step, Survey, Workspace, Write } from './workspace.ts';

export interface GitPlace {
  repository: Repository;
  project: string;
  anchor: string;
  /** This working tree's private folder. */
  store: string;
  commitLimits(): CommitLimits;
  /** Tells the person what happened to a file of theirs. */
  notice?(message: string): void;
}

function removeWithEmptyFolders(root: string, path: string): void {
  rmSync(join(root, path), { force: true });
  try {
    for (let folder = dirname(path); folder !== '.'; folder = dirname(folder)) rmdirSync(join(root, folder));
  } catch {
    // The folder holds other files.
  }
}

export class GitWorkspace implements Workspace {
  readonly inGit: boolean = true;
  readonly root: string;
  readonly index: PrivateIndex;
  readonly committer: Committer;
  /** A commit whose tree a hook changed. It lands as it is if that tree passes the gate. */
  hookedCommit: { commit: string; tree: string } | undefined;
  private readonly backups: Backups;
  private readonly isLoopFile: (path: string) => boolean;
  /** An ignored file that only `git clean -x` would remove. */
  private readonly canary: string;

  constructor(readonly place: GitPlace) {
    this.root = place.repository.root;
    this.index = new PrivateIndex(this.root, place.repository.gitDir, join(place.store, 'index'));
    this.committer = new Committer(this.root, place.commitLimits);
    this.backups = new Backups(this.root, join(place.store, 'backup'));
    this.isLoopFile = loopFiles(this.root, place.anchor);
    this.canary = join(this.root, HOME_FOLDER, '.present');
  }

  async survey(byproducts: string[]): Promise<Survey> {
    await this.index.load(this.index.holds ?? 'HEAD');
    let survey = await this.status();
    if (this.index.holds === 'HEAD') this.index.nowHolds(survey.head);
    if (this.index.holds !== survey.head) {
      await this.index.load(survey.head);
      survey = await this.status();
    }
    const written = [...survey.files].filter(([path, { kind }]) => kind !== 'added' && byproducts.includes(path));
    await this.index.checkOut(written.map(([path]) => path));
    for (const [path] of written) survey.files.delete(path);
    return survey;
  }

  groundFrom(survey: Survey, byproducts: string[]): Ground {
    const isByproduct = coveredBy(byproducts);
    const own: Ground['own'] = {};
    const ignored = [...survey.ignored];
    for (const [path, { kind }] of survey.files) {
      if (kind !== 'added') own[path] = 'edited';
      else if (isByproduct(path) || path.endsWith('.log')) ignored.push(path);
      else own[path] = 'untracked';
    }
    const backedUp = filesWorthKeeping(this.root, ignored).filter((path) => !this.isLoopFile(path));
    this.backups.refresh([...Object.keys(own), ...backedUp]);
    if (statIfPresent(dirname(this.canary)) && !statIfPresent(this.canary)) writeAtomic(this.canary, '');
    const excludes = readIfPresent(join(this.place.repository.commonDir, 'info/exclude')) ?? '';
    return { base: survey.head, own, ignored, backedUp, excludes };
  }

  async snapshot(ground: Ground, byproducts: string[]): Promise<Step> {
    if (this.wasCleaned(ground)) this.backups.restoreMissing(ground.backedUp);
    await this.index.load(ground.base);
    const survey = await this.status();
    for (const path of await hiddenFiles(this.root, ground, survey, this.index.env)) {
      if (!isLitter(this.root, path)) survey.files.set(path, { kind: 'added', stamp: stampOf(this.root, path) });
    }
    const [isByproduct, wasIgnored] = [coveredBy(byproducts), coveredBy(ground.ignored)];
    const ownChanged = new Set(this.backups.changed(Object.keys(ground.own).filter((path) => !isByproduct(path))));
    const changes = [...survey.files]
      .map(([path, { kind }]): Change => ({ path, kind }))
      .filter(({ path, kind }) => {
        if (kind === 'added' ? isByproduct(path) || wasIgnored(path) : byproducts.includes(path)) return false;
        return !Object.hasOwn(ground.own, path) || (ground.own[path] === 'edited' && ownChanged.has(path));
      });
    for (const { path } of changes) ownChanged.delete(path);
    const tree = changes.length > 0 ? await this.index.stage(changes) : ground.base;
    return { tree, changes, touchedOwn: [...ownChanged], survey };
  }

  async writtenSince(step: Step): Promise<Write[]> {
    await this.index.load(step.tree);
    const now = await this.status();
    const written = writtenBetween(step.survey, now);
    const again = step.changes
      .filter(({ path }) => !now.files.has(path) && stampOf(this.root, path) !== step.survey.files.get(path)?.stamp)
      .map((change) => ({ ...change, same: true }));
    return [...written, ...again];
  }

  fileAt(commit: string, path: string): Promise<Buffer | undefined> {
    return fileAt(this.root, commit, path);
  }

  async save(ground: Ground, step: Step, name: string): Promise<string | undefined> {
    const parents = [...new Set([ground.base, step.survey.head])].filter((id) => /^\w+$/.test(id));
    const touched = step.touchedOwn.filter((path) => !['missing', 'folder'].includes(stampOf(this.root, path)));
    if (step.changes.length + touched.length === 0 && parents.length === 1) return undefined;
    let { tree } = step;
    if (touched.length > 0) {
      await this.index.load(tree);
      tree = await this.index.stage(touched.map((path) => ({ path, kind: 'added' })));
    }
    return saveTree(this.root, this.refFor(name), tree, parents);
  }

  async undo(ground: Ground, step: Step, name: string): Promise<void> {
    const paths = (...kinds: Change['kind'][]): string[] =>
      step.changes.filter(({ kind }) => kinds.includes(kind)).map(({ path }) => path);
    await returnToBase(this, ground, step, name, async () => {
      for (const path of paths('added')) removeWithEmptyFolders(this.root, path);
      await this.index.checkOut(paths('modified', 'deleted'));
    });
    const edited = paths('modified', 'deleted').filter((path) => Object.hasOwn(ground.own, path));
    this.backups.restore([...edited, ...step.touchedOwn]);
    this.backups.restoreMissing(ground.backedUp);
  }

  land(ground: Ground, step: Step, messages: string[], name: string): Promise<LandingResult> {
    return landStep(this, ground, step, messages, name);
  }

  refFor(name: string): string {
    return `${savesPrefix(this.place.project)}${name}`;
  }

  private async status(): Promise<Survey> {
    const { holds } = this.index;
    const survey = await readStatus(this.root, this.index.env, this.isLoopFile);
    if (holds) this.index.nowHolds(holds);
    for (const [path, { kind }] of survey.files)
      if (kind === 'added' && isLitter(this.root, path)) survey.files.delete(path);
    return survey;
  }

  /** One ignored file that has gone may be the step's purpose, as in a drained queue. A sweep of them all is not. */
  private wasCleaned({ ignored }: Ground): boolean {
    if (statIfPresent(dirname(this.canary))) return !statIfPresent(this.canary);
    return ignored.every((path) => stampOf(this.root, path) === 'missing');
  }
}
