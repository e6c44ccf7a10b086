import { isAbsolute, join } from 'node:path';
import { simpleCommands } from '../../anchor/shell.ts';
import { statIfPresent } from '../../system/files.ts';
import { splitNul, tryGit } from '../../system/git.ts';
import { coveredBy, looksSecret, stampOf } from '../file-stamps.ts';
import { isCache, isInstall } from '../folders.ts';
import type { GitWorkspace } from '../git-workspace.ts';
import { readStatus } from '../status.ts';
import { submodulesOf } from '../submodules.ts';
import type { TreeStatus } from '../workspace.ts';
import { undeclaredPackages } from './undeclared.ts';

/** What a scratch checkout gets from the working tree, beyond the commit. Paths are from the top of that tree. */
export interface Loans {
  /** Whole and as they are, where the commit has no such path. */
  named: string[];
  /** Without what agents wrote. */
  entries: string[];
  isAgents(path: string): boolean;
  /** What an install holds that does not belong to it. */
  undeclared: string[];
  /** A copy of the file as the person had it. */
  personsVersion(path: string): string | undefined;
}

/** What the working tree has and a scratch checkout will not. */
export interface Withheld {
  agents: string[];
  persons: string[];
}

/** The files and folders that the commands name, as far as that can be told from their words. */
export function pathsNamedBy(commands: string[], root: string, dir: string): string[] {
  const quoted = commands.flatMap(simpleCommands).flatMap(({ words }) => words.filter((word) => word.includes(' ')));
  // In `npm run build` the last word is a script's name.
  const bare = commands.flatMap((command) => command.replace(/\brun \S+/g, '').match(/[\p{L}\d_.@+/-]+/gu) ?? []);
  const words = [...new Set([...quoted, ...bare])].filter((word) => !isAbsolute(word) && word.length < 256);
  const folders = commands.flatMap((command) =>
    Array.from(command.matchAll(/\bcd ([^\s;&|)]+)/g), ([, to = '']) => join(dir, to)),
  );
  const paths = [dir, ...folders].flatMap((folder) => words.map((word) => join(folder, word).replace(/\/$/, '')));
  return [...new Set(paths)].filter((path) => /[^./]/.test(path) && stampOf(root, path) !== 'missing');
}

async function ignoredByGit(root: string, paths: string[]): Promise<string[]> {
  const input = paths.map((path) => `${path}\0`).join('');
  return input ? splitNul((await tryGit(root, ['check-ignore', '-z', '--no-index', '--stdin'], { input })).stdout) : [];
}

async function ignoredInSubmodules(root: string): Promise<string[]> {
  const entries: string[] = [];
  for (const { path } of await submodulesOf(root)) {
    if (!statIfPresent(join(root, path, '.git'))) continue;
    const { ignored } = await readStatus(join(root, path), {}, () => false);
    entries.push(...[...ignored, ...(await ignoredInSubmodules(join(root, path)))].map((entry) => `${path}/${entry}`));
  }
  return entries;
}

/**
 * A colleague who clones the commit installs the dependencies, and has settings of their own: those are lent, and
 * whatever else the person had that git ignores. `prepared` is what `setup` made, and `since` when the first step began.
 */
export async function loansFrom(
  { root, own }: GitWorkspace,
  status: TreeStatus,
  { named, prepared, since }: { named: string[]; prepared: string[]; since: number },
): Promise<{ loans: Loans; withheld: Withheld }> {
  const ignored = await ignoredByGit(root, status.ignored);
  const uncommitted = [...status.ignored, ...status.files.keys()];
  const agents = own.leftOut.list();
  const [isIgnored, isPrepared, isAgents] = [coveredBy(ignored), coveredBy(prepared), coveredBy(agents)];
  const isNeeded = (path: string): boolean => isInstall(root, path) || looksSecret(path);
  const others = [...uncommitted, ...(await ignoredInSubmodules(root))].filter(
    (path) => isNeeded(path) || isPrepared(path),
  );
  const holdsAgents = (path: string): boolean => isAgents(path) || agents.some((made) => made.startsWith(`${path}/`));
  const deliverables = named.filter((path) => isIgnored(path) || isIgnored(`${path}/`) || !holdsAgents(path));
  const entries = [...new Set([...ignored, ...others])];
  const isDeliverable = coveredBy(
    deliverables.flatMap((path) =>
      stampOf(root, path) === 'folder' && !isIgnored(`${path}/`) ? [] : [path, `${path}/`],
    ),
  );
  const undeclared = await undeclaredPackages(root, entries, since);
  const isLent = coveredBy(entries);
  return {
    loans: {
      named: deliverables,
      entries,
      isAgents,
      undeclared,
      personsVersion: (path) => own.backups.personsVersion(path),
    },
    withheld: {
      agents: [...new Set([...agents, ...undeclared])].filter((path) => !isDeliverable(path)),
      persons: uncommitted.filter(
        (path) => !isLent(path) && !isAgents(path) && !isDeliverable(path) && !isCache(root, path),
      ),
    },
  };
}
