import { join, relative } from 'node:path';
import { type CheckPlace, type CheckRequest, checksIn, type Version } from '../../checks/run-checks.ts';
import { notReady, type TestRun } from '../../checks/test-report.ts';
import { AS_THE_LOOP } from '../../git/saves/saves.ts';
import { readStatus } from '../../git/status.ts';
import { git } from '../../system/git.ts';
import { shortHash } from '../../system/hash.ts';
import { stampOf } from '../file-stamps.ts';
import { lstatIfPresent } from '../own/copies.ts';
import type { Write } from '../workspace.ts';
import { readOverlay, writeOverlay } from './overlay.ts';
import type { ProjectCopy } from './project-copy.ts';
import type { Survey } from './survey.ts';

const MOST_RETURNED_BYTES = 5 << 20;

/** A result must not depend on which copy gave it, nor send an agent there. Paths become relative to the checks' folder. */
function withRelativePaths(runs: TestRun[], root: string, dir: string): TestRun[] {
  const inJson = (text: string): string => JSON.stringify(text).slice(1, -1);
  const cwd = join(root, dir);
  const up = relative(cwd, root);
  const pairs = [
    [`${cwd}/`, ''],
    [`${root}/`, `${up}/`],
  ].flatMap(([from = '', to = '']) => [
    [`file://${encodeURI(from)}`, to],
    [from, to],
  ]);
  return JSON.parse(
    pairs.reduce((json, [from = '', to = '']) => json.replaceAll(inJson(from), to), JSON.stringify(runs)),
  );
}

/** Runs checks on any version of the project, in a copy that no agent writes. */
export class Checker {
  /** What this process has done to the files that the copy holds. */
  private ready:
    | { holds: string; survey: Survey | undefined; builds: TestRun[]; stamps: Map<string, string> }
    | undefined;

  constructor(
    readonly copy: ProjectCopy,
    private readonly place: Omit<CheckPlace, 'root'>,
  ) {}

  check(request: CheckRequest & { version: Version }): Promise<TestRun[]> {
    return this.copy.use(async () => {
      const problem = await this.makeReady(request);
      const runs = problem
        ? request.commands.map(({ command }) => notReady(command, problem))
        : await this.run(request);
      return withRelativePaths(runs, this.copy.root, request.dir);
    });
  }

  renew(): Promise<void> {
    return this.copy.use(() => this.copy.remove());
  }

  /** A step gets a commit, so that a check that asks git sees what a clone would. */
  private async commitOf({ commit, tree, added }: Version): Promise<string> {
    if (!added) return commit;
    await this.copy.restoreGit();
    const args = ['commit-tree', '--no-gpg-sign', '-p', commit, '-m', 'chore: a step that is being checked', tree];
    return git(this.copy.root, args, { env: AS_THE_LOOP });
  }

  /** Returns why the checks cannot run on these files, if that is so. */
  private async makeReady({
    version,
    overlay = [],
    dir,
    setup,
    builds = [],
    ...request
  }: CheckRequest & { version: Version }): Promise<string | undefined> {
    const { copy, place } = this;
    const { root } = copy;
    const holds = shortHash(version.tree, JSON.stringify(overlay));
    const survey = await copy.original.survey?.();
    if (copy.exists && copy.notes.holds === holds && this.ready?.holds === holds && this.ready.survey === survey) {
      if (!version.added) copy.setCommit(version.commit);
      return undefined;
    }
    this.ready = undefined;
    const isUsed = copy.exists;
    if (!isUsed) await copy.checkOut(version.commit);
    if (isUsed || version.added) await copy.checkOut(await this.commitOf(version));
    if (isUsed) await copy.removeLeftovers();
    const context = { ...place, root, cwd: join(root, dir), timeoutMs: setup?.timeoutMs ?? 0 };
    const problem = await copy.prepare({ dir, setup: setup?.command }, context);
    if (problem) return problem;
    writeOverlay(root, overlay);
    const stamps = new Map(version.added?.map((path) => [path, stampOf(root, path)]));
    // Tests may load what the build makes, which must then be made from these files.
    const commands = builds.map((command) => ({ command, readTests: false }));
    const built = await this.build({ ...request, dir, commands });
    if (built.some(({ result }) => result.ending === 'aborted')) return undefined;
    copy.note({ holds });
    this.ready = { holds, survey, builds: built, stamps };
    return undefined;
  }

  /** A service may serve what a build makes, so builds go first. One that fails may want a database, and gets it. */
  private async build(request: CheckRequest): Promise<TestRun[]> {
    const alone = await this.runInCopy({ ...request, services: [] });
    if (!request.services?.length || alone.every(({ result }) => result.passed)) return alone;
    const beside = await this.runInCopy(request);
    return beside.some(({ wasNotReady }) => wasNotReady) ? alone : beside;
  }

  private async runInCopy(request: CheckRequest): Promise<TestRun[]> {
    const { copy, place } = this;
    const env = { ...place.env, ...copy.variables(place.env) };
    return checksIn({ ...place, root: copy.root, env, turn: (command) => copy.turn(command) })(request);
  }

  private async run(request: CheckRequest): Promise<TestRun[]> {
    // A build's result is used once. Whoever asks again wants it run again.
    const built = request.commands.map(({ command, readTests }) =>
      readTests ? undefined : this.ready?.builds.find(({ result }) => result.command === command),
    );
    if (this.ready) this.ready.builds = this.ready.builds.filter((run) => !built.includes(run));
    const ran = await this.runInCopy({ ...request, commands: request.commands.filter((_, index) => !built[index]) });
    const runs = built.flatMap((run) => run ?? ran.shift() ?? []);
    const wrote = request.overlay?.length ? undefined : await this.written();
    return runs.map((run, index) => (index === runs.length - 1 && wrote ? { ...run, wrote } : run));
  }

  /** What the checks have written since the copy got its files, as far as git does not ignore it. */
  private async written(): Promise<TestRun['wrote']> {
    const { root } = this.copy;
    const { files } = await readStatus(root, {}, () => false);
    const changed = [...files].map(([path, { kind }]): Write => ({ path, kind }));
    const again = [...(this.ready?.stamps ?? [])]
      .filter(([path, stamp]) => !files.has(path) && stampOf(root, path) !== stamp)
      .map(([path]): Write => ({ path, kind: 'added', same: true }));
    const tracked = changed
      .filter(
        ({ path, kind }) => kind !== 'added' && (lstatIfPresent(join(root, path))?.size ?? 0) <= MOST_RETURNED_BYTES,
      )
      .map(({ path }) => path);
    return changed.length + again.length > 0
      ? { files: [...changed, ...again], contents: readOverlay(root, tracked) }
      : undefined;
  }
}
