import { join, relative } from 'node:path';
import { realPath } from '../../state/locate.ts';
import { isInside } from '../../state/paths.ts';
import { readCache, readIfPresent, writeAtomic } from '../../system/files.ts';
import { git, splitNul } from '../../system/git.ts';
import { shortHash } from '../../system/hash.ts';
import type { Scope } from './scope.ts';

/* What git sees of an install. The loop starts only on a clean tree, and rejects a step that touches an untracked file. */

function inTree({ repository, root }: Scope, paths: string[]): string[] {
  if (!repository) return [];
  const inside = paths.map(realPath).filter((path) => isInside(root, path) && !isInside(join(root, '.git'), path));
  return inside.map((path) => relative(root, path));
}

async function listed({ root }: Scope, command: string[], paths: string[]): Promise<string[]> {
  return paths.length > 0 ? splitNul(await git(root, ['--literal-pathspecs', ...command, '-z', '--', ...paths])) : [];
}

/** Keeps git from listing these files where it does not track them, also after a client has written to them. */
export async function excludeUntracked(scope: Scope, paths: string[]): Promise<void> {
  if (!scope.repository) return;
  const tracked = await listed(scope, ['ls-files'], inTree(scope, paths));
  const rules = inTree(scope, paths)
    .filter((path) => !tracked.includes(path))
    .map((path) => `/${path.replace(/[\\*?[]/g, '\\$&')}\n`);
  // All worktrees share the file, so each has a block of its own.
  const name = `goal-loop install ${relative(scope.repository.commonDir, scope.repository.gitDir)}`.trim();
  const [open, close] = [`# ${name}\n`, `# end of ${name}\n`];
  const file = join(scope.repository.commonDir, 'info/exclude');
  const before = readIfPresent(file) ?? '';
  const [from, to] = [before.indexOf(open), before.indexOf(close)];
  const rest = from !== -1 && to > from ? before.slice(0, from) + before.slice(to + close.length) : before;
  const after = rules.length > 0 ? `${rest}${/[^\n]$/.test(rest) ? '\n' : ''}${open}${rules.join('')}${close}` : rest;
  if (after !== before) writeAtomic(realPath(file), after);
}

/**
 * Runs the writes, and notes the tracked files whose only uncommitted change is goal-loop's, which the loop then
 * passes over. Returns the tracked files that differ from the last commit.
 */
export async function notingTrackedEdits(scope: Scope, paths: string[], write: () => void): Promise<string[]> {
  const file = join(scope.store, 'edits.json');
  const edits = readCache<Record<string, string>>(file) ?? {};
  const hashOf = (path: string): string => shortHash(readIfPresent(join(scope.root, path)) ?? '');
  const modified = async (): Promise<string[]> =>
    (await listed(scope, ['status', '--porcelain', '--no-renames', '-uno'], inTree(scope, paths))).map((line) =>
      line.slice(3),
    );
  const persons = (await modified()).filter((path) => edits[path] !== hashOf(path));
  write();
  const changed = await modified();
  for (const path of inTree(scope, paths)) delete edits[path];
  for (const path of changed) if (!persons.includes(path)) edits[path] = hashOf(path);
  if (scope.repository) writeAtomic(file, JSON.stringify(edits));
  return changed;
}
