import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { CheckResults } from '../checks/results.ts';
import type { Submission } from '../gate/submission.ts';
import type { Loop } from '../loop/loop.ts';
import type { Worker } from '../loop/worker.ts';
import { statIfPresent } from '../system/files.ts';
import { modeAt } from '../system/git.ts';

type Access = Pick<
  Submission,
  'inGit' | 'after' | 'flaky' | 'mostPassing' | 'score' | 'oldFile' | 'oldMode' | 'newFile'
>;

/** The gate's way to a worker's files and checks. `commitOf` says where a file's old form is. */
export function gateAccess(
  loop: Loop,
  worker: Worker,
  after: CheckResults,
  commitOf: (path: string) => string,
): Access {
  const { workspace } = worker;
  const { flaky, score, best } = loop.ledger.read();
  return {
    inGit: workspace.inGit,
    after,
    flaky,
    mostPassing: best?.passing,
    score,
    oldFile: (path) => workspace.fileAt(commitOf(path), path),
    oldMode: (path) => modeAt(workspace.root, commitOf(path), path),
    newFile(path) {
      const file = join(workspace.root, path);
      return statIfPresent(file)?.isFile() ? readFileSync(file) : undefined;
    },
  };
}
