import { basename, dirname, join } from 'node:path';
import { phrase } from '../../system/templates.ts';
import { ownerOfLock } from '../../workspace/packages/ecosystems.ts';
import { isSample } from '../../workspace/packages/sets.ts';
import { failedWith, objection, type Rule } from '../findings.ts';
import type { Submission } from '../submission.ts';

/**
 * The folders whose lock file would cover this one's: its own, and for a package that was already there, such as one of
 * a monorepo, those above.
 */
async function foldersCovering(dir: string, { oldFile }: Submission): Promise<string[]> {
  const manifests = await Promise.all(['package.json', 'pyproject.toml'].map((name) => oldFile(join(dir, name))));
  if (isSample(dir) || !manifests.some(Boolean)) return [dir];
  const folders = [dir];
  for (let folder = dir; folder !== '.'; folder = dirname(folder)) folders.push(dirname(folder));
  return folders;
}

/** A step does not add a second package manager's lock file. One that moves the project to it deletes the first. */
export const lockFiles: Rule = async (submission) => {
  const { changes, oldFile, newEntry } = submission;
  for (const { path } of changes.filter(({ kind }) => kind === 'added')) {
    const { ecosystem, manager } = ownerOfLock(basename(path)) ?? {};
    if (!ecosystem) continue;
    const folders = await foldersCovering(dirname(path), submission);
    for (const { program, locks } of ecosystem.managers.filter((other) => other !== manager)) {
      for (const theirs of folders.flatMap((folder) => locks.map((name) => join(folder, name)))) {
        if (newEntry(theirs) && (await oldFile(theirs)))
          return [objection(phrase('packages.other-lock', { path, theirs, program }), { repairable: true })];
      }
    }
  }
  return [];
};

/** The step's packages install, and the services come up. */
export const ready: Rule = async ({ after: { notReady } }) =>
  notReady
    ? [
        objection(phrase('ready.failed', { what: notReady.split('\n')[0] }), {
          ...failedWith(notReady),
          repairable: true,
        }),
      ]
    : [];
