import { mkdirSync, rmSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { runCommand } from '../../checks/command.ts';
import { readStatus, untrackedIn } from '../../git/status.ts';
import { realPath } from '../../state/locate.ts';
import { isInside } from '../../state/paths.ts';
import { Interrupted } from '../../system/errors.ts';
import { readCache, statIfPresent, writeAtomic } from '../../system/files.ts';
import { git, NO_HOOKS, tryGit } from '../../system/git.ts';
import { withLongLock } from '../../system/lock.ts';
import { clipStart, codeSpan, oneLine } from '../../system/text.ts';
import { coveredBy, isBuildOutput } from '../file-stamps.ts';
import { filesIn, isCache, isInstall, removeFolder } from '../folders.ts';
import { packagesIn } from '../own/undeclared.ts';
import { type InstalledPackages, type PackageContext, Packages } from '../packages/packages.ts';
import { findPackageSets, trackedFiles } from '../packages/sets.ts';
import { type CloneSource, isClone, setHead } from './clone.ts';
import { type CopiedFiles, changedCopies, copyLocalFiles, restoreCopies } from './local-files.ts';
import { turnCommand, turnVariables } from './relocate.ts';
import { checkOutSubmodules, restoreSubmodules } from './submodules.ts';
import type { Survey } from './survey.ts';

/** What a copy is made from. */
export interface Original {
  source: CloneSource;
  /** HEAD is on a branch of this name, which is the copy's own. */
  branch: string;
  /** The refs to copy, beside the remote-tracking ones and the tags. */
  refs(): string[];
  /** Absent on a machine that does not have the person's checkout. */
  survey?: (() => Promise<Survey>) | undefined;
  /** Files for its git folder, by their paths in that. */
  gitFiles?: Record<string, string> | undefined;
}

export interface Preparation {
  dir: string;
  setup?: string | undefined;
}

/** Kept beside the copy, since several processes use it in turn. */
interface Notes {
  /** The last commit that it was put on. Absent until the first checkout is complete. */
  commit?: string | undefined;
  /** Names the files that it holds now, for as long as nobody has put others there. */
  holds?: string | undefined;
  files: CopiedFiles;
  links: string[];
  packages: InstalledPackages;
  /** The `setup` that it has had, with the packages' `renewals` at that time, and what that made or changed. */
  setup?: { command: string; renewals: number; made: string[]; at: number } | undefined;
}

const DATABASE = /\.(db|sqlite3?|duckdb)(-wal|-shm|-journal)?$/;

/** The packages in the given node_modules folders that are links to the checkout's own code. */
function linksToCode(root: string, entries: string[], checkout: string): string[] {
  return entries
    .filter((entry) => basename(entry) === 'node_modules')
    .flatMap((folder) => packagesIn(join(root, folder)).map((name) => join(folder, name)))
    .filter((path) => {
      const real = realPath(join(root, path));
      return isInside(checkout, real) && !relative(checkout, real).includes('node_modules');
    });
}

/** A private copy of the project that can be put at any commit, and made ready to run there. */
export class ProjectCopy {
  /** Holds the copy, its notes, and links to the project's neighbours. */
  readonly folder: string;
  notes: Notes;
  private survey: Survey | undefined;
  /** A copy outlasts a run, and the repository's branches and tags move on. */
  private hasCurrentRefs = false;

  constructor(
    readonly root: string,
    readonly original: Original,
  ) {
    this.folder = dirname(root);
    this.notes = this.readNotes();
  }

  /** Runs work while no other process uses the copy. */
  use<T>(work: () => Promise<T>): Promise<T> {
    // Only its owner may look in, since it gets copies of their secrets.
    mkdirSync(dirname(this.folder), { recursive: true, mode: 0o700 });
    return withLongLock(`${this.folder}.lock`, () => {
      this.notes = this.readNotes();
      return work();
    });
  }

  note(more: Partial<Notes> = {}): void {
    writeAtomic(join(this.folder, '.notes.json'), JSON.stringify(Object.assign(this.notes, more)));
  }

  get exists(): boolean {
    return this.notes.commit !== undefined && statIfPresent(this.root) !== undefined;
  }

  /** All that was put there beside the commit, and is never a part of one. */
  localPaths(): string[] {
    const { files, links, setup } = this.notes;
    const installs = this.packages().folders();
    const inside = installs
      .filter((folder) => isInside(this.root, folder))
      .map((path) => `${relative(this.root, path)}${statIfPresent(path)?.isDirectory() ? '/' : ''}`);
    const linked = links.filter((path) => !path.startsWith('../'));
    return [...Object.keys(files), ...linked, ...(setup?.made ?? []), ...inside];
  }

  /** Makes the git folder, or takes back what was done to its settings. */
  async restoreGit(): Promise<void> {
    const { source, gitFiles = {} } = this.original;
    const isLost = this.exists && !isClone(this.root);
    await source.writeGitFolder(this.root, this.localPaths());
    if (isLost) await this.copyRefs();
    // Only the index tells a file that a sparse checkout leaves out from one that was deleted.
    if (this.exists && !statIfPresent(join(this.root, '.git/index')))
      await tryGit(this.root, [...NO_HOOKS, 'reset', '-q']);
    await restoreSubmodules(this.root, source.repository.root);
    for (const [path, text] of Object.entries(gitFiles))
      if (!statIfPresent(join(this.root, '.git', path))) writeAtomic(join(this.root, '.git', path), text);
  }

  /** Gives it the person's hooks again: those in git's folder, and those that git ignores, as it does husky's. */
  async restoreHooks(): Promise<void> {
    const { source, survey } = this.original;
    const inProject = await source.copyHooks(this.root);
    const hooks = inProject.length > 0 ? changedCopies(this.root, this.notes.files).filter(coveredBy(inProject)) : [];
    const files = hooks.length > 0 ? await survey?.() : undefined;
    if (files) this.note({ files: restoreCopies(this.root, files, this.notes.files, hooks) });
  }

  /** Whether a branch or a stash has been made here since the refs were copied. */
  hasOwnRefs(): boolean {
    const refs = [...filesIn(join(this.root, '.git'), ['refs/'])];
    return refs.some((ref) => /^refs\/(stash|heads\/)/.test(ref) && ref !== `refs/heads/${this.original.branch}`);
  }

  /** Leaves it no refs but copies of the repository's, and its own branch on the last commit that it was put on. */
  async copyRefs(): Promise<void> {
    const { source, branch, refs } = this.original;
    await source.copyRefs(this.root, refs(), this.notes.commit ? [[this.notes.commit, `refs/heads/${branch}`]] : []);
    this.hasCurrentRefs = true;
    if (this.notes.commit) setHead(this.root, branch, this.notes.commit);
  }

  /** Puts HEAD on the commit, and leaves the files. */
  setCommit(commit: string): void {
    setHead(this.root, this.original.branch, commit);
    if (this.notes.commit !== commit) this.note({ commit });
  }

  /** Makes the tracked files and HEAD those of the commit, whatever they were. The caller has saved what matters. */
  async checkOut(commit: string): Promise<void> {
    const { source, branch } = this.original;
    if (!this.exists) await this.remove();
    this.note({ holds: undefined });
    await this.restoreGit();
    if (!this.exists || !this.hasCurrentRefs) await this.copyRefs();
    // Nobody else is at work here, so this is the lock of a git that was killed.
    for (const lock of ['index.lock', 'HEAD.lock']) rmSync(join(this.root, '.git', lock), { force: true });
    await git(this.root, [...NO_HOOKS, 'read-tree', '--reset', '-u', '--no-recurse-submodules', commit]);
    setHead(this.root, branch, commit);
    await checkOutSubmodules(this.root, source.repository.root);
    this.note({ commit });
  }

  /**
   * Removes what checks have left that would bear on the next commit's: untracked files, and databases. Build output
   * stays, and `prepare` brings the person's databases back.
   */
  async removeLeftovers(): Promise<void> {
    const { files, ignored } = await readStatus(this.root, {}, coveredBy(this.notes.setup?.made ?? []));
    const isRemade = (path: string): boolean =>
      isBuildOutput(path) || isInstall(this.root, path) || isCache(this.root, path);
    const changed = new Set(changedCopies(this.root, this.notes.files));
    const isLeftover = (path: string): boolean =>
      DATABASE.test(path) && (changed.has(path) || !Object.hasOwn(this.notes.files, path));
    for (const path of [...filesIn(this.root, ignored, isRemade)].filter(isLeftover)) rmSync(join(this.root, path));
    // The status counts as ignored a submodule that the commit no longer has.
    const hasRepository = ignored.some((entry) => statIfPresent(join(this.root, entry, '.git')));
    if (hasRepository || [...files.values()].some(({ kind }) => kind === 'added'))
      await git(this.root, ['clean', '-ffdq']);
  }

  /**
   * Brings the person's settings and data, and the packages that the files declare. Returns why it is not ready, where
   * the project's files are at fault. With `setup`, changes to tracked files are lost.
   */
  async prepare({ dir, setup }: Preparation, given: PackageContext): Promise<string | undefined> {
    this.survey = await this.original.survey?.();
    const tracked = await trackedFiles(this.root);
    const sets = await findPackageSets(this.root, tracked);
    const packages = this.packages();
    const context = (): PackageContext => ({ ...given, env: { ...given.env, ...this.variables(given.env) } });
    await packages.copyPersons(sets, dir, given);
    if (this.survey) {
      const options = { tracked: new Set(tracked), moves: packages.moves() };
      this.note({ files: copyLocalFiles(this.root, this.survey, this.notes.files, options), links: this.survey.links });
    }
    await this.restoreGit();

    const isFirstSetup = setup !== undefined && setup !== this.notes.setup?.command;
    const stale = packages.stale(sets);
    for (const set of stale) {
      if (isFirstSetup && !packages.hasCopyOf(set)) continue;
      const problem = await packages.install(set, dir, context());
      if (problem) return problem;
    }
    if (stale.length > 0) await this.restoreGit();
    // An install may have removed what `setup` had added to the packages.
    const { renewals = 0 } = packages.installed;
    if (!setup || (!isFirstSetup && renewals === this.notes.setup?.renewals)) return undefined;
    const problem = await this.runSetup(setup, renewals, context());
    // It was promised to run once, so it may well fail a second time.
    if (problem && isFirstSetup) return problem;
    packages.takeAsInstalled(sets);
    return undefined;
  }

  /** The variables to lay over `env`, so that none leads to the person's code, packages or data. */
  variables(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
    const packages = this.packages();
    const turned = turnVariables({ ...process.env, ...env }, packages.moves());
    // In a folder that several copies build in, cargo takes one's binaries for another's.
    return { ...turned, CARGO_TARGET_DIR: undefined, ...packages.variables({ ...process.env, ...env, ...turned }) };
  }

  /** The command with the checkout's path turned to the copy's. */
  turn(command: string): string {
    return turnCommand(command, this.packages().moves());
  }

  packages(): Packages {
    return new Packages(this.root, this.notes.packages, this.survey, () => this.note());
  }

  /** All of it is made anew at the next use. */
  async remove(): Promise<void> {
    rmSync(join(this.folder, '.notes.json'), { force: true });
    await removeFolder(this.folder);
    this.notes = this.readNotes();
  }

  private async runSetup(command: string, renewals: number, context: PackageContext): Promise<string | undefined> {
    const uncommitted = async (): Promise<string[]> => {
      const status = await readStatus(this.root, {}, () => false);
      return [...status.ignored, ...untrackedIn(status)];
    };
    const before = new Set(await uncommitted());
    context.onCheck?.(command);
    const { passed, ending, exitCode, output } = await runCommand(command, context);
    if (ending === 'aborted') throw new Interrupted();
    // What it rewrites or leaves, such as a lock file, is no part of any step.
    await git(this.root, [...NO_HOOKS, 'read-tree', '--reset', '-u', '--no-recurse-submodules', 'HEAD']);
    const made = [
      ...(this.notes.setup?.made ?? []),
      ...(await uncommitted()).filter((path) => !before.has(path)),
      ...changedCopies(this.root, this.notes.files),
    ];
    const [link] = this.survey ? linksToCode(this.root, made, this.survey.checkout) : [];
    if (link)
      return `After \`setup\`, ${link} leads to code in your checkout, so the checks would never see a step. Take that link out of \`setup\` in LOOP.md: a workspace gets a copy of your packages by itself.`;
    if (passed || this.notes.setup?.command === command)
      this.note({ setup: { command, renewals, made: [...new Set(made)], at: Date.now() + 1 } });
    await this.restoreGit();
    const how = ending === 'timeout' ? 'timed out' : `exited with ${exitCode}`;
    return passed
      ? undefined
      : `The set-up command ${codeSpan(oneLine(command))} ${how}. It is \`setup\` in LOOP.md.\n${clipStart(output.trim(), 1500)}`;
  }

  private readNotes(): Notes {
    return readCache<Notes>(join(this.folder, '.notes.json')) ?? { files: {}, links: [], packages: { sets: {} } };
  }
}
