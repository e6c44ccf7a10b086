import { rmSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { isInside } from '../../state/paths.ts';
import { InfraError, RETRY } from '../../system/errors.ts';
import { statIfPresent } from '../../system/files.ts';
import { git } from '../../system/git.ts';
import type { Move } from '../copy/relocate.ts';
import type { Survey } from '../copy/survey.ts';
import { removeFolder } from '../folders.ts';
import { lstatIfPresent } from '../own/copies.ts';
import type { Manager } from './ecosystems.ts';
import { hasLockOf, isAvailable, managersOf, type PackageContext, runInstall } from './install.ts';
import { canBeCopied, copyInstall, installsOf, lacksDependency, stampInSurvey } from './persons-installs.ts';
import { findPython, type PythonInUse, pythonVariables, venvBeside } from './python.ts';
import { installPython } from './python-install.ts';
import { findPackageSets, isBelow, isSample, type PackageSet } from './sets.ts';
import { withoutTraces } from './traces.ts';
import { isVenv } from './venv.ts';

export type { PackageContext };

/*
 * A workspace's packages depend only on the person's install and the commit, never on what it held before. Whenever
 * they are not those of the commit, they start again as a copy of the person's. Where the commit declares something
 * else than the checkout does, the project's own manager then installs on top of that.
 */

/** What a workspace has for one set. Paths are absolute. */
interface InstalledSet {
  /** Of the set that the packages are right for. Absent while they are being made, and after a failure. */
  fingerprint?: string | undefined;
  /** Stands for the person's install that they began as. */
  origin: string;
  /** What was copied or installed. */
  made: string[];
  /** Where an agent's own install would put more. */
  places: string[];
}

/** What a workspace has installed. Plain JSON. */
export interface InstalledPackages {
  /** By a set's key. */
  sets: Record<string, InstalledSet>;
  python?: (PythonInUse & { key: string }) | undefined;
  /** How often any of them have been made anew. */
  renewals?: number;
}

/** Stands for the person's installs that no manifest accounts for. */
const OTHERS = 'others';

const surveysAskedForPython = new WeakMap<Survey, Set<string>>();

/** Makes one workspace's packages those that its files declare. */
export class Packages {
  /** By a set's key: what the checkout declared when its install was copied just now. */
  private readonly copiedFor = new Map<string, PackageSet>();

  constructor(
    private readonly root: string,
    readonly installed: InstalledPackages,
    private readonly survey: Survey | undefined,
    private readonly save: () => void,
  ) {}

  /** The person's folders of which the workspace has a copy. */
  moves(): Move[] {
    const outsideVenv = this.installed.python?.outsideVenv;
    const checkout: Move[] = this.survey ? [[this.survey.checkout, this.root]] : [];
    return outsideVenv ? [...checkout, [outsideVenv, venvBeside(this.root)]] : checkout;
  }

  variables(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
    // pnpm takes a fresh copy of a patch for a changed one, and would install before each script.
    return { pnpm_config_verify_deps_before_run: 'false', ...pythonVariables(this.root, this.installed.python, env) };
  }

  /** Where packages are installed now. */
  folders(): string[] {
    return Object.keys(this.installed.sets).flatMap((key) => this.foldersOf(key));
  }

  /** Has the packages made anew at the next use. */
  async forget(): Promise<void> {
    for (const key of Object.keys(this.installed.sets)) await this.remove(key);
  }

  /** Replaces each install that is not right for the files with a copy of the person's. `dir` is where checks run. */
  async copyPersons(sets: PackageSet[], dir: string, context: PackageContext): Promise<void> {
    for (const key of Object.keys(this.installed.sets))
      if (key !== OTHERS && !sets.some((set) => set.key === key)) await this.remove(key);
    await this.findPython(sets, dir, context);
    for (const set of [...sets, undefined]) if (!this.isRight(set)) await this.startAgain(set, context);
  }

  /** The sets that need more than a copy. */
  stale(sets: PackageSet[]): PackageSet[] {
    return sets.filter(({ key, fingerprint }) => this.installed.sets[key]?.fingerprint !== fingerprint);
  }

  /** Whether the person has installed the set. Where they have not, a `setup` knows best how to. */
  hasCopyOf({ key }: PackageSet): boolean {
    return this.copiedFor.has(key);
  }

  /** After `setup`, which has installed what the person wants. */
  takeAsInstalled(sets: PackageSet[]): void {
    for (const set of this.stale(sets)) this.noteRight(set.key, set);
  }

  /** Installs a stale set. Returns what is wrong with the project's files, where that fails. */
  async install(set: PackageSet, dir: string, context: PackageContext): Promise<string | undefined> {
    const isChanged = this.personsSet(set)?.fingerprint !== set.fingerprint;
    const manager = this.isInUse(set, dir) ? this.managerFor(set, isChanged, context) : undefined;
    const isLeftToChecks = set.ecosystem.fetchesOnUse && !isChanged;
    if (manager && !isLeftToChecks) {
      const work = (): Promise<string | undefined> =>
        set.ecosystem.name === 'Python'
          ? this.installInVenvs(set, manager, context)
          : this.installInFolders(set, manager, context);
      const problem = await withoutTraces(this.root, work, (made) => this.noteMade(set.key, made));
      // Where the checkout declares the same, no step is to blame, and the checks show what the person would see.
      if (problem && isChanged) return problem;
    }
    this.noteRight(set.key, set);
    return undefined;
  }

  /** Here and below, no set stands for `OTHERS`. */
  private isRight(set: PackageSet | undefined): boolean {
    const known = this.installed.sets[set?.key ?? OTHERS];
    const isForTheseFiles = known?.fingerprint === (set?.fingerprint ?? '');
    return isForTheseFiles && known.origin === this.originOf(set) && known.made.every(statIfPresent);
  }

  private async startAgain(set: PackageSet | undefined, context: PackageContext): Promise<void> {
    const key = set?.key ?? OTHERS;
    const installs = this.personsInstalls(set);
    const copies = installs.filter(([from]) => canBeCopied(from) && statIfPresent(from));
    const places = set ? this.placesOf(set) : [];
    const made = copies.map(([, to]) => to);
    await this.remove(key, [...places, ...made]);
    if (set) await this.removeIgnoredLocks(set);
    this.installed.renewals = (this.installed.renewals ?? 0) + 1;
    this.note(key, { origin: this.originOf(set), places, made });
    if (copies.length > 0) await this.copy(copies, set, context);
    const isWholeCopy = copies.length > 0 && copies.length === installs.length;
    if (!set || (isWholeCopy && this.isCopyRight(set))) this.noteRight(key, set);
  }

  /** An install for another commit may have rewritten them. The person's come back with their other ignored files. */
  private async removeIgnoredLocks({ ecosystem, dir, parts }: PackageSet): Promise<void> {
    const names = ecosystem.managers.flatMap(({ locks }) => locks.map((name) => join(dir, name)));
    for (const path of names.filter((name) => !Object.hasOwn(parts, name) && statIfPresent(join(this.root, name))))
      if (await git(this.root, ['ls-files', '--others', '--ignored', '--exclude-standard', '--', path]))
        rmSync(join(this.root, path));
  }

  private originOf(set: PackageSet | undefined): string {
    const folders = this.personsInstalls(set).map(([from]) => from);
    return this.survey ? stampInSurvey(this.survey, folders) : '';
  }

  private personsSet({ key }: PackageSet): PackageSet | undefined {
    return this.copiedFor.get(key) ?? this.survey?.packageSets.find((set) => set.key === key);
  }

  private placesOf({ key, places }: PackageSet): string[] {
    const inside = places.map((place) => join(this.root, place));
    return key === this.installed.python?.key ? [...inside, venvBeside(this.root)] : inside;
  }

  private personsInstalls(set: PackageSet | undefined): Move[] {
    const { survey, root } = this;
    if (!survey) return [];
    const inside = installsOf(survey, set?.key).map((path): Move => [join(survey.checkout, path), join(root, path)]);
    const { key, outsideVenv } = this.installed.python ?? {};
    return outsideVenv && key === set?.key ? [...inside, [outsideVenv, venvBeside(root)]] : inside;
  }

  private async copy(copies: Move[], set: PackageSet | undefined, context: PackageContext): Promise<void> {
    const { checkout, undeclared } = this.survey as Survey;
    context.onCheck?.('a copy of your packages');
    for (const copy of copies) await copyInstall(copy, this.moves(), context.signal);
    for (const path of undeclared) await removeFolder(resolve(this.root, path));
    // They may have gone to another branch since the survey, and installed its packages.
    const declared = set && (await findPackageSets(checkout)).find(({ key }) => key === set.key);
    if (set) this.copiedFor.set(set.key, declared ?? { ...set, parts: {}, fingerprint: '' });
  }

  private isCopyRight(set: PackageSet): boolean {
    return this.personsSet(set)?.fingerprint === set.fingerprint && !lacksDependency(this.root, set);
  }

  /** A repository may hold many projects that the checks have nothing to do with. */
  private isInUse(set: PackageSet, dir: string): boolean {
    const persons = this.personsSet(set);
    const declaresAny = Object.keys({ ...set.parts, ...persons?.parts }).length > 0;
    const isNew = !persons && !isSample(set.dir);
    const hasPersonsInstall = this.personsInstalls(set).length > 0;
    const isAround = isBelow(set.dir, dir) && !this.isPassedOver(set);
    const isUsedByChecks = isAround || this.isNamedByCommand(set) || set.key === this.installed.python?.key;
    return declaresAny && !set.isCommitted && (hasPersonsInstall || isUsedByChecks || isNew);
  }

  /** The person has set the project up without it, as for a back end alone, and no command starts its manager. */
  private isPassedOver(set: PackageSet): boolean {
    const isUnchanged = this.personsSet(set)?.fingerprint === set.fingerprint;
    const isManagerUsed = set.ecosystem.managers.some(({ program }) => this.wordsOfCommands().includes(program));
    return isUnchanged && Boolean(this.survey?.installs.length) && !isManagerUsed;
  }

  private wordsOfCommands(): string[] {
    return this.survey?.commands.flatMap((command) => command.split(/[\s'"=;&|()]+/)) ?? [];
  }

  private isNamedByCommand({ dir }: PackageSet): boolean {
    return (
      dir !== '.' && !isSample(dir) && this.wordsOfCommands().some((word) => isBelow(dir, word.replace(/^\.\//, '')))
    );
  }

  /** A change to what the person has installed needs their manager. Otherwise any that is there will do. */
  private managerFor(set: PackageSet, isChanged: boolean, context: PackageContext): Manager | undefined {
    const fitting = managersOf(set, this.root);
    const [first] = fitting;
    const manager = fitting.find((each) => isAvailable(each, set, context));
    if (first && manager !== first && isChanged && this.hasCopyOf(set) && hasLockOf(first, this.personsSet(set) ?? set))
      throw new InfraError(
        `The dependencies have changed, and ${first.program} is not there to install them. Put it on PATH.`,
        RETRY,
      );
    return manager;
  }

  private async installInFolders(
    set: PackageSet,
    manager: Manager,
    context: PackageContext,
  ): Promise<string | undefined> {
    const earlier = this.personsSet(set);
    const isAnotherManagers = earlier && hasLockOf(manager, set) && managersOf(earlier, this.root)[0] !== manager;
    if (manager.neverRemoves || isAnotherManagers) await this.removeInstalls(this.foldersOf(set.key));
    return runInstall({ set, manager, earlier }, context);
  }

  private installInVenvs(set: PackageSet, manager: Manager, context: PackageContext): Promise<string | undefined> {
    const { python } = this.installed;
    const scene = {
      earlier: this.personsSet(set),
      copied: this.foldersOf(set.key).filter(isVenv),
      python: python?.key === set.key ? python : undefined,
      commands: this.survey?.commands,
    };
    return installPython(set, manager, scene, context);
  }

  /** Asked once for a survey. That Python serves the project in which the checks run, or else the first one. */
  private async findPython(sets: PackageSet[], dir: string, context: PackageContext): Promise<void> {
    const { survey, installed, root } = this;
    const projects = sets.filter(({ ecosystem }) => ecosystem.name === 'Python');
    const set = projects.findLast((each) => isBelow(each.dir, dir)) ?? projects.find((each) => !isSample(each.dir));
    const asked = (survey && surveysAskedForPython.get(survey)) ?? new Set<string>();
    // A command that an agent calls has the Python of the agent's workspace, which says nothing of the person's.
    const isCalledByAgent = process.env.GOAL_LOOP_CYCLE !== undefined;
    if (set?.key === installed.python?.key && (!survey || asked.has(root) || isCalledByAgent)) return;
    if (survey) surveysAskedForPython.set(survey, asked.add(root));
    installed.python = set && { ...(await findPython(survey, set, dir, context)), key: set.key };
    this.save();
  }

  private foldersOf(key: string): string[] {
    const { made = [], places = [] } = this.installed.sets[key] ?? {};
    return [...new Set([...made, ...places])].filter(statIfPresent);
  }

  private noteMade(key: string, paths: string[]): void {
    const known = this.installed.sets[key];
    if (known) this.note(key, { ...known, made: [...new Set([...known.made, ...paths])] });
  }

  private noteRight(key: string, set: PackageSet | undefined): void {
    const known = this.installed.sets[key];
    if (known) this.note(key, { ...known, made: this.foldersOf(key), fingerprint: set?.fingerprint ?? '' });
  }

  private note(key: string, state: InstalledSet): void {
    this.installed.sets[key] = state;
    this.save();
  }

  private async remove(key: string, more: string[] = []): Promise<void> {
    const known = this.installed.sets[key];
    // Should this be cut short, the note still says what to remove.
    if (known) this.note(key, { ...known, fingerprint: undefined });
    await this.removeInstalls([...this.foldersOf(key), ...more]);
    delete this.installed.sets[key];
    this.save();
  }

  /** Some projects commit their packages, or a part of the folder. */
  private async removeInstalls(paths: string[]): Promise<void> {
    for (const path of paths.filter(lstatIfPresent)) {
      const list = ['--literal-pathspecs', 'ls-files', '--', relative(this.root, path)];
      if (!isInside(this.root, path) || !(await git(this.root, list))) await removeFolder(path);
    }
  }
}
