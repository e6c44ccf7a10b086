import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import type { PrivateIndex } from '../git/private-index.ts';
import type { Keeping } from '../git/submodules.ts';
import { keepSubmoduleCommits } from '../git/submodules.ts';
import { changedPaths, git, splitNul } from '../system/git.ts';
import { coveredBy, looksSecret, stampOf } from './file-stamps.ts';
import { hiddenFiles } from './hidden-files.ts';
import { lstatIfPresent } from './own/copies.ts';
import type { Change, Step, TreeAtStart, TreeStatus } from './workspace.ts';

/** The parts of a git workspace that a step is read from. */
interface StepSource {
  root: string;
  index: PrivateIndex;
  keeping: Keeping;
  renamedInCase(): Promise<[string, string][]>;
  treeOf(commit: string): Promise<string>;
}

export interface OutsideStep {
  /** The person's files that were changed or removed. */
  touched: string[];
  /** What was written during the step, and git ignores. */
  leftOut: string[];
  /** The ignored files and folders that an agent made, and may therefore bring into a step. */
  made(): string[];
}

/** New files that the step's own `git add -f` or merge brings in, although they would be left out. */
async function forcedFiles(
  { root, index }: StepSource,
  { base, merge }: TreeAtStart,
  outside: OutsideStep,
): Promise<string[]> {
  const diff = ['diff', '--cached', '--name-only', '-z', '--no-renames', '--diff-filter=A', base, '--'];
  const staged = index.realWasTouched ? splitNul(await git(root, diff, { env: { GIT_OPTIONAL_LOCKS: '0' } })) : [];
  const forced = staged.filter(coveredBy(staged.length > 0 ? outside.made() : [])).filter((path) => !looksSecret(path));
  return [...forced, ...(merge?.added ?? [])].filter((path) => stampOf(root, path) !== 'missing');
}

/** Git cannot take in a file that its owner may not read. */
function makeReadable(root: string, changes: Change[]): void {
  for (const { path } of changes) {
    const stats = lstatIfPresent(join(root, path));
    if (stats?.isFile() && !(stats.mode & 0o400) && stats.uid === process.getuid?.())
      chmodSync(join(root, path), stats.mode | 0o400);
  }
}

/** Reads a step from the files. The private index must hold its base. */
export async function readGitStep(
  workspace: StepSource,
  start: TreeAtStart,
  seen: TreeStatus,
  checkArtifacts: string[],
  outside: OutsideStep,
): Promise<Step> {
  const { root, index } = workspace;
  const status = { ...seen, files: new Map(seen.files) };
  const set = (path: string, kind: Change['kind']): unknown =>
    status.files.set(path, { kind, stamp: stampOf(root, path) });
  const isCheckArtifact = coveredBy(checkArtifacts);
  const touched = new Set(outside.touched);
  const forced = new Set(await forcedFiles(workspace, start, outside));
  for (const path of [...(await hiddenFiles(root, start, status, index.env)), ...forced]) set(path, 'added');
  for (const [old, now] of await workspace.renamedInCase()) {
    if (start.miscased?.includes(now)) continue;
    set(old, 'deleted');
    set(now, 'added');
  }
  const written = [...status.files]
    .map(([path, { kind }]): Change => ({ path, kind }))
    .filter(({ path, kind }) => {
      // A merge brings in the other side's version of a tracked file, even of one that the checks write.
      const isOutput =
        kind === 'added' ? isCheckArtifact(path) && !forced.has(path) : checkArtifacts.includes(path) && !start.merge;
      if (isOutput) return false;
      return !Object.hasOwn(start.own, path) || (start.own[path] === 'edited' && touched.has(path));
    });
  for (const { path } of written) touched.delete(path);
  makeReadable(root, written);
  const tree = written.length > 0 ? await index.stage(written) : start.base;
  // Git's status also lists a file in which only line endings differ that git converts anyway.
  const differ = written.length > 1 && (await changedPaths(root, start.base, tree));
  const changes =
    tree === (await workspace.treeOf(start.base)) ? [] : written.filter(({ path }) => !differ || differ.has(path));
  const isInStep = (entry: string): boolean =>
    changes.some(({ path }) => path === entry || (entry.endsWith('/') && path.startsWith(entry)));
  return {
    tree: changes.length > 0 ? tree : start.base,
    changes,
    touchedOwn: [...touched],
    leftOut: [...new Set(outside.leftOut)].filter((entry) => !isInStep(entry)),
    unpushed: await keepSubmoduleCommits(root, changes, workspace.keeping),
    status,
  };
}
