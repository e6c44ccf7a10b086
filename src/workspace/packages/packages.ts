import { mkdirSync } from 'node:fs';
import { delimiter, dirname, join, resolve } from 'node:path';
import { type CheckContext, runCommand } from '../../checks/command.ts';
import { InfraError, Interrupted } from '../../system/errors.ts';
import { listIfPresent, statIfPresent } from '../../system/files.ts';
import { shortHash } from '../../system/hash.ts';
import { runProcess } from '../../system/process.ts';
import { oneLine, shellWord } from '../../system/text.ts';
import { type Move, relocateInstall } from '../copy/relocate.ts';
import type { Survey } from '../copy/survey.ts';
import { removeFolder } from '../folders.ts';
import { installSet, managerOf } from './install.ts';
import { activating, editableFolders, isVenv, venvOutside } from './python.ts';
import { findPackageSets, isBelow, type PackageSet } from './sets.ts';

/** What a workspace has installed. Plain JSON. */
export interface InstalledPackages {
  /** By a set's key. `copied` stands for the person's install, where this is a copy of that. */
  sets: Record<string, { parts: PackageSet['parts']; fingerprint: string; copied?: string; folders: string[] }>;
  /** The person's venv outside their checkout, or null where they have none. Absent until that has been asked. */
  outsideVenv?: string | null;
  editable?: string[];
}

export type PackageContext = CheckContext & { onCheck?: ((words: string) => void) | undefined };

const SAMPLE_FOLDER = /(^|\/)(tests?|specs?|examples?|samples?|docs?|templates?|(__)?fixtures?(__)?|testdata)(\/|$)/;
/** Stands for the person's installs that no manifest accounts for. */
const OTHERS = 'others';

/** Changes when a package is added to the folder or leaves it, and not when a tool writes its cache there. */
function stampOfInstall(folder: string): string {
  const libraries = listIfPresent(join(folder, 'lib')).map((name) => `lib/${name}/site-packages`);
  const records = [
    '.package-lock.json',
    '.modules.yaml',
    '.yarn-integrity',
    '.yarn-state.yml',
    'composer/installed.json',
  ];
  const names = ['.', ...libraries].flatMap((path) =>
    listIfPresent(join(folder, path)).filter((name) => !/^[._]/.test(name)),
  );
  return shortHash(...names, records.map((name) => statIfPresent(join(folder, name))?.mtimeMs).join());
}

const stampsBySurvey = new WeakMap<Survey, Map<string, string>>();

/** The person goes on working during a run, and what they install meanwhile waits for the next survey. */
function stampInSurvey(survey: Survey, folder: string): string {
  const stamps = stampsBySurvey.get(survey) ?? new Map<string, string>();
  stampsBySurvey.set(survey, stamps.set(folder, stamps.get(folder) ?? stampOfInstall(folder)));
  return stamps.get(folder) ?? '';
}

/** With reflinks where the disk has them. Hard links would let a check write into the person's files. */
async function copyFolder(from: string, to: string, signal: AbortSignal | undefined): Promise<void> {
  mkdirSync(to, { recursive: true });
  const flags = process.platform === 'darwin' ? ['-Rpc'] : ['-a', '--reflink=auto'];
  const { exitCode, ending, output } = await runProcess('cp', [...flags, `${from}/.`, to], { signal });
  if (ending === 'aborted') throw new Interrupted();
  if (exitCode !== 0) throw new InfraError(`${from} could not be copied to ${to}: ${oneLine(output, 400)}`);
}

/** Makes one workspace's packages those that its files declare: a copy of the person's where that fits, else an install. */
export class Packages {
  /** A venv that does not lie in the project goes beside the workspace. */
  private readonly ownVenv: string;

  constructor(
    private readonly root: string,
    readonly installed: InstalledPackages,
    private readonly survey: Survey | undefined,
    private readonly save: () => void,
  ) {
    this.ownVenv = join(dirname(root), '.venv');
  }

  moves(): Move[] {
    const { outsideVenv } = this.installed;
    const checkout: Move[] = this.survey ? [[this.survey.checkout, this.root]] : [];
    return outsideVenv ? [...checkout, [outsideVenv, this.ownVenv]] : checkout;
  }

  /** So that Python finds the workspace's packages and code, and not the person's. */
  variables(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
    const { editable = [] } = this.installed;
    return {
      ...(isVenv(this.ownVenv) && activating(this.ownVenv, env.PATH)),
      ...(editable.length > 0 && { PYTHONPATH: [...editable, env.PYTHONPATH].filter(Boolean).join(delimiter) }),
    };
  }

  /** Copies the person's installs to a workspace that has none, or other ones than it should. */
  async copyPersons(sets: PackageSet[], dir: string, context: PackageContext): Promise<void> {
    const { survey, installed } = this;
    for (const [key, { folders }] of Object.entries(installed.sets)) {
      const isDeclared = key === OTHERS || sets.some((set) => set.key === key);
      if (!isDeclared || !folders.every(statIfPresent)) await this.remove(key);
    }
    if (!survey) return;
    const python = sets.find((set) => set.ecosystem.name === 'Python' && isBelow(set.dir, dir));
    if (python && installed.outsideVenv === undefined) {
      installed.outsideVenv = (await venvOutside(survey.checkout, python.dir, context)) ?? null;
      installed.editable = await editableFolders(survey.checkout, context);
    }
    const wanted = [...sets, { key: OTHERS, parts: {}, fingerprint: '' }];
    for (const { key, fingerprint } of wanted) {
      const persons = survey.packageSets.find((set) => set.key === key) ?? { parts: {}, fingerprint: '' };
      const folders = this.personsFolders(key, key === python?.key);
      const copied = folders.map(([from]) => stampInSurvey(survey, from)).join(' ') + survey.undeclared.join();
      const known = installed.sets[key];
      const isOwnInstall = known?.fingerprint === fingerprint && persons.fingerprint !== fingerprint;
      const isSameCopy = known?.copied === copied && known.fingerprint === persons.fingerprint;
      // pip and uv only add, so they begin from the person's venv each time. The others make any install right.
      const canBeMadeRight = known && persons.fingerprint !== fingerprint && key !== python?.key;
      if (folders.length === 0 || isOwnInstall || isSameCopy || canBeMadeRight) continue;
      await this.remove(key);
      context.onCheck?.('a copy of your packages');
      for (const [from, to] of folders) {
        await this.removeInstall(to);
        await copyFolder(from, to, context.signal);
        await relocateInstall(from, to, this.moves());
      }
      for (const path of survey.undeclared) await removeFolder(resolve(this.root, path));
      // They may have gone to another branch since the survey, and installed its packages.
      const now = (await findPackageSets(survey.checkout)).find((set) => set.key === key) ?? persons;
      this.note(key, { parts: now.parts, fingerprint: now.fingerprint, copied, folders: folders.map(([, to]) => to) });
    }
  }

  /** The sets whose packages are not those that are installed. */
  stale(sets: PackageSet[]): PackageSet[] {
    return sets.filter(({ key, fingerprint }) => this.installed.sets[key]?.fingerprint !== fingerprint);
  }

  /** After `setup`, which has installed what the person wants. */
  takeAsInstalled(sets: PackageSet[]): void {
    for (const set of sets) if (!this.installed.sets[set.key]) this.noteInstalled(set);
  }

  /** Installs a stale set. Returns what is wrong with the project's files, where that fails. */
  async install(set: PackageSet, dir: string, context: PackageContext): Promise<string | undefined> {
    const { key, ecosystem, fingerprint } = set;
    const persons = this.survey?.packageSets.find((each) => each.key === key);
    const known = this.installed.sets[key];
    const manager = managerOf(set, context);
    const isChanged = this.survey ? persons?.fingerprint !== fingerprint : known !== undefined;
    const isUsed = known?.copied !== undefined || isBelow(set.dir, dir) || (!persons && !SAMPLE_FOLDER.test(set.dir));
    // The person's own Python, and a cache that all projects share, have what the checkout declares.
    const isThereAnyway = this.survey && (!ecosystem.folder || manager?.program === 'python3');
    const declaresNothing = Object.keys({ ...set.parts, ...known?.parts }).length === 0;
    if (!manager || !isUsed || declaresNothing || (!isChanged && isThereAnyway)) {
      if (!isChanged && !known?.copied) await this.remove(key);
      return void this.noteInstalled(set);
    }
    // An install that fails or is cut short leaves packages of no known commit.
    this.note(key, { ...known, parts: {}, fingerprint: '', folders: known?.folders ?? [] });
    const env = ecosystem.name === 'Python' ? await this.venvToInstallIn(set, manager.program, context) : {};
    const earlier = known?.copied === undefined && !isThereAnyway ? {} : (persons?.parts ?? {});
    const problem = await installSet(set, manager, earlier, { ...context, env: { ...context.env, ...env } });
    // Where the checkout has no install either, the checks show what the person would see.
    if (problem && isChanged) return problem;
    return void this.noteInstalled(set);
  }

  /** Has the packages made anew at the next use. */
  async forget(): Promise<void> {
    for (const key of Object.keys(this.installed.sets)) await this.remove(key);
  }

  folders(): string[] {
    return Object.values(this.installed.sets).flatMap(({ folders }) => folders);
  }

  /** The person's Python must never get a step's packages. uv makes a venv by itself. */
  private async venvToInstallIn(set: PackageSet, program: string, context: PackageContext): Promise<NodeJS.ProcessEnv> {
    const venv = this.foldersOf(set).find(isVenv);
    if (!venv && program === 'uv') return {};
    if (!venv) await runCommand(`python3 -m venv --system-site-packages ${shellWord(this.ownVenv)}`, context);
    if (!venv && !isVenv(this.ownVenv))
      throw new InfraError(
        'Python cannot make a venv for the new dependencies. Install its venv module, such as python3-venv.',
      );
    return activating(venv ?? this.ownVenv, context.env.PATH ?? process.env.PATH);
  }

  /** Each of the person's installs belongs to the nearest set of its kind. */
  private personsFolders(key: string, withOutsideVenv: boolean): Move[] {
    const { checkout = '', installs = [], packageSets = [] } = this.survey ?? {};
    const keyOf = (path: string): string =>
      packageSets
        .filter(({ ecosystem, dir }) => ecosystem.folder?.test(path) && isBelow(dir, path))
        .sort((a, b) => b.dir.length - a.dir.length)[0]?.key ?? OTHERS;
    const inside = installs
      .filter((path) => keyOf(path) === key)
      .map((path): Move => [resolve(checkout, path), resolve(this.root, path)]);
    const { outsideVenv } = this.installed;
    return withOutsideVenv && outsideVenv ? [...inside, [outsideVenv, this.ownVenv]] : inside;
  }

  /** The folders that hold a set's packages now. */
  private foldersOf({ key, ecosystem, dir, parts }: PackageSet): string[] {
    const beside = [...new Set([dir, ...Object.keys(parts).map(dirname)])].flatMap((folder) =>
      listIfPresent(join(this.root, folder)).map((name) => join(this.root, folder, name)),
    );
    const isPython = ecosystem.name === 'Python';
    const made = beside.filter((path) =>
      isPython ? isVenv(path) : /\/node_modules$/.test(path) && ecosystem.folder?.test(path),
    );
    const own = isPython && isVenv(this.ownVenv) ? [this.ownVenv] : [];
    return [...new Set([...(this.installed.sets[key]?.folders ?? []), ...made, ...own])];
  }

  private noteInstalled(set: PackageSet): void {
    const { key, parts, fingerprint } = set;
    this.note(key, { ...this.installed.sets[key], parts, fingerprint, folders: this.foldersOf(set) });
  }

  private note(key: string, state: InstalledPackages['sets'][string]): void {
    this.installed.sets[key] = state;
    this.save();
  }

  private async remove(key: string): Promise<void> {
    const folders = this.installed.sets[key]?.folders ?? [];
    delete this.installed.sets[key];
    this.save();
    for (const folder of folders) await this.removeInstall(folder);
  }

  /** Some projects commit their packages, or a part of the folder. */
  private async removeInstall(folder: string): Promise<void> {
    if (!statIfPresent(folder)) return;
    const { stdout } = await runProcess('git', ['--literal-pathspecs', 'ls-files', '--', folder], { cwd: this.root });
    if (stdout === '') await removeFolder(folder);
  }
}
