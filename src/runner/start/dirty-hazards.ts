import { readFileSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import { type ChangedFiles, findHazards, LARGE_MB, placeOf } from '../../gate/find-hazards.ts';
import { Refusal } from '../../system/errors.ts';
import { statIfPresent } from '../../system/files.ts';
import { fileAt, sizeAt } from '../../system/git.ts';
import { lstatIfPresent } from '../../workspace/own/copies.ts';
import type { Step } from '../../workspace/workspace.ts';

const FAULTS = {
  secret: 'has a secret',
  large: `is over ${LARGE_MB} MB`,
  link: 'is a link out of the repository',
} as const;

function changedFiles(root: string, base: string, { changes, tree }: Step): ChangedFiles {
  return {
    changes,
    oldFile: (path) => fileAt(root, base, path),
    storedSizes: async (path) => ({ old: await sizeAt(root, base, path), now: await sizeAt(root, tree, path) }),
    newFile: (path) => (statIfPresent(join(root, path))?.isFile() ? readFileSync(join(root, path)) : undefined),
    newEntry(path) {
      const stats = lstatIfPresent(join(root, path));
      return stats && { size: stats.size, link: stats.isSymbolicLink() ? readlinkSync(join(root, path)) : undefined };
    },
  };
}

/** `--include-dirty` commits nothing that the gate would send back to an agent. */
export async function verifyHasNoHazards(root: string, base: string, step: Step): Promise<void> {
  const hazards = await findHazards(changedFiles(root, base, step));
  const faults = hazards.flatMap((hazard) =>
    hazard.kind === 'test-secret' ? [] : `  ${placeOf(hazard)} ${FAULTS[hazard.kind]}`,
  );
  if (faults.length === 0) return;
  const fix =
    'Your files are as they were. Add a new file to .gitignore, or take that change out of a tracked one, and run the command again. If it belongs in git, commit it yourself.';
  throw new Refusal(['--include-dirty has committed nothing:', ...faults, fix].join('\n'));
}
