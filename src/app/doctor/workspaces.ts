import { basename, dirname, join } from 'node:path';
import { CheckResults } from '../../checks/results.ts';
import type { CheckPlace } from '../../checks/run-checks.ts';
import type { FrozenSettings } from '../../config/settings.ts';
import { branchOf, type Loop } from '../../loop/loop.ts';
import { formerWhereabouts } from '../../loop/whereabouts.ts';
import { commandsOf } from '../../loop/workspaces.ts';
import { listIfPresent, removeIfEmpty, statIfPresent } from '../../system/files.ts';
import { git, resolveCommit } from '../../system/git.ts';
import { runProcess } from '../../system/process.ts';
import type { Repository } from '../../system/repository.ts';
import { shellWord } from '../../system/text.ts';
import { Checker } from '../../workspace/copy/checker.ts';
import { CloneSource, lenderOf } from '../../workspace/copy/clone.ts';
import { allWorkspacesFolders, keptFolder, workspaceRoot, workspacesFolder } from '../../workspace/copy/places.ts';
import { ProjectCopy } from '../../workspace/copy/project-copy.ts';
import { type Survey, surveyCheckout } from '../../workspace/copy/survey.ts';
import { type Diagnosis, ok, warning } from './diagnosis.ts';

/** No loop can have this name. */
const NO_PROJECT = '.doctor';

export function worksInCheckout({ repository, ledger }: Loop): boolean {
  return !repository || ledger.read().place?.workspace === 'checkout';
}

/** Gives `examine` the checks on the commit that a run would start from, in a workspace that is removed again. */
export async function* inTrialWorkspace(
  { repository, loop, frozen }: { repository: Repository; loop: Loop | undefined; frozen: FrozenSettings },
  placeAt: (root: string) => CheckPlace,
  examine: (results?: CheckResults) => AsyncGenerator<Diagnosis>,
): AsyncGenerator<Diagnosis> {
  const { root: checkout } = repository;
  const tip = loop && (await resolveCommit(checkout, `refs/heads/${branchOf(loop)}`));
  const commit = tip ?? (await resolveCommit(checkout, 'HEAD'));
  if (!commit) return yield* examine();
  const anchor = loop?.anchor ?? join(checkout, '.goal-loop', NO_PROJECT);
  let survey: Promise<Survey> | undefined;
  const copy = new ProjectCopy(workspaceRoot(checkout, loop?.project ?? NO_PROJECT, 'doctor'), {
    source: new CloneSource(repository),
    branch: `goal-loop/${loop?.project ?? 'doctor'}`,
    refs: () => ['refs/heads'],
    survey: () => {
      survey ??= surveyCheckout({ checkout, anchor, dir: frozen.settings.dir, commands: commandsOf(frozen) });
      return survey;
    },
  });
  const checker = new Checker(copy, placeAt(copy.root));
  const version = { commit, tree: await git(checkout, ['rev-parse', `${commit}^{tree}`]) };
  try {
    yield* examine(new CheckResults(frozen, (request) => checker.check({ ...request, version })));
  } finally {
    await checker.renew();
    removeIfEmpty(dirname(copy.folder));
  }
}

async function sizeOf(folder: string): Promise<string> {
  const megabytes = Number.parseInt((await runProcess('du', ['-sk', folder])).stdout, 10) / 1024;
  return megabytes < 1024 ? `${Math.ceil(megabytes)} MB` : `${(megabytes / 1024).toFixed(1)} GB`;
}

/** What the loop keeps on the disk, outside the repository. */
export async function* examineWorkspaces(loop: Loop): AsyncGenerator<Diagnosis> {
  if (!loop.repository) return;
  for (const folder of [workspacesFolder(loop.root, loop.project), formerWhereabouts(loop)?.folder])
    if (folder && statIfPresent(folder))
      yield ok('disk', `Its workspaces take ${await sizeOf(folder)}, in ${folder}. goal-loop finish frees them.`);
}

/** The git folders from which the workspaces of one loop were made. */
function lendersOf(folder: string): string[] {
  const below = (parent: string): string[] => listIfPresent(parent).map((name) => join(parent, name));
  return below(folder)
    .flatMap(below)
    .flatMap((root) => lenderOf(root) ?? []);
}

/** What no command will free: files that were set aside, and the workspaces of a repository that is gone. */
export async function* examineLeftBehind(root: string, loops: Loop[]): AsyncGenerator<Diagnosis> {
  const kept = dirname(keptFolder(root, NO_PROJECT));
  if (statIfPresent(kept))
    yield ok(
      'disk',
      `Files that agents made, and that are in no commit, take ${await sizeOf(kept)}. Once you need none: rm -rf ${shellWord(kept)}`,
    );
  const former = loops.flatMap((loop) => formerWhereabouts(loop)?.folder ?? []);
  for (const folder of allWorkspacesFolders(root)) {
    const lenders = former.includes(folder) ? [] : lendersOf(folder);
    const [lender] = lenders;
    if (!lender || lenders.some(statIfPresent)) continue;
    const repository = basename(lender) === '.git' ? dirname(lender) : lender;
    yield warning(
      'disk',
      `The repository ${repository} is gone, and its workspaces take ${await sizeOf(folder)}.`,
      `If it was moved, goal-loop run or finish there saves and frees them. If not: rm -rf ${shellWord(folder)}`,
    );
  }
}
