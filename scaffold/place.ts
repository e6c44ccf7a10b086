import { realpathSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { realPath } from '../src/state/locate.ts';
import { HOME_FOLDER, isInside, LEDGER_FILE } from '../src/state/paths.ts';
import { Refusal } from '../src/system/errors.ts';
import { listIfPresent, statIfPresent } from '../src/system/files.ts';
import { findRepository } from '../src/system/repository.ts';

const ANCHOR_ENTRY =
  /^(goal\.md|loop\.md|readme\.md|board|attempts|suggestions|memory|logs|backups|stop|\.(gitignore|prettierrc\.yaml|markdownlint\.yaml))$/i;

export interface Workplace {
  cwd: string;
  /** The top of the repository, or `cwd` outside git. */
  root: string;
  inGit: boolean;
}

export function workplaceOf(folder: string): Workplace {
  if (!statIfPresent(folder)?.isDirectory()) throw new Refusal(`${folder} is not a folder. Name the project's folder.`);
  const cwd = realpathSync(folder);
  const repository = findRepository(cwd);
  return { cwd, root: repository?.root ?? cwd, inGit: repository !== undefined };
}

function anchorsFolder(root: string): string {
  return join(root, HOME_FOLDER);
}

/** An anchor ignores all that is in it, so a folder with other files in it would hide them from git. */
function verifyHoldsNothingElse(anchor: string): void {
  const entries = listIfPresent(anchor).filter((name) => name !== '.DS_Store');
  if (entries.length === 0 || entries.includes(LEDGER_FILE)) return;
  if (entries.some((name) => /^loop\.md$/i.test(name)) && entries.every((name) => ANCHOR_ENTRY.test(name))) return;
  throw new Refusal(`${anchor} has other files, such as ${entries[0]}. Give --anchor-dir a new or empty folder.`);
}

export function anchorFor({ cwd, root }: Workplace, project: string, anchorDir: string | undefined): string {
  const anchor = realPath(anchorDir === undefined ? join(anchorsFolder(root), project) : resolve(cwd, anchorDir));
  let nearest = anchor;
  while (!statIfPresent(nearest)) nearest = dirname(nearest);
  if (!statIfPresent(nearest)?.isDirectory()) {
    throw new Refusal(
      `${nearest} is a file, so it cannot be the loop's folder. Move it, or give --anchor-dir a folder.`,
    );
  }
  if (anchorDir === undefined) return anchor;
  if (isInside(anchor, cwd) || anchor === anchorsFolder(root) || isInside(join(root, '.git'), anchor)) {
    throw new Refusal(`A loop needs a folder of its own, not ${anchor}. Give --anchor-dir a new or empty folder.`);
  }
  verifyHoldsNothingElse(anchor);
  return anchor;
}
