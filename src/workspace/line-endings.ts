import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { git, splitNul } from '../system/git.ts';
import { contentOf } from './own/copies.ts';
import type { Change, TreeStatus } from './workspace.ts';

function isSameWithLf(file: string, blob: string): boolean {
  const text = contentOf(file)?.toString('latin1').replaceAll('\r\n', '\n');
  const hash = createHash(blob.length === 40 ? 'sha1' : 'sha256');
  return text !== undefined && hash.update(`blob ${text.length}\0${text}`, 'latin1').digest('hex') === blob;
}

/**
 * Git's status calls a file modified once its size differs, even where only line endings do that git converts anyway.
 * This drops such files. It asks git only where one of them looks like that.
 */
export async function realChanges(
  root: string,
  { files }: TreeStatus,
  changes: Change[],
  trees: [base: string, step: string],
): Promise<Change[]> {
  const isSuspect = ({ path, kind }: Change): boolean =>
    kind === 'modified' && isSameWithLf(join(root, path), files.get(path)?.blob ?? '');
  if (!changes.some(isSuspect)) return changes;
  const differ = new Set(splitNul(await git(root, ['diff-tree', '-r', '-z', '--name-only', '--no-renames', ...trees])));
  return changes.filter(({ path }) => differ.has(path));
}
