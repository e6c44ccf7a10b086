import { fileAt, git, splitNul, tryGit } from '../system/git.ts';
import { coveredBy, isBuildOutput, isRebuilt, looksSecret, stampOf } from './file-stamps.ts';
import { isLitter } from './loop-files.ts';
import type { TreeAtStart, TreeStatus } from './workspace.ts';

async function rulesBefore(root: string, start: TreeAtStart, source: string): Promise<string[] | undefined> {
  const lines = (text: string): string[] => text.split('\n').map((line) => line.replace(/^\uFEFF/, '').trim());
  if (source.endsWith('info/exclude')) return lines(start.excludes);
  // The person's own rules: their global file, or one that git does not track.
  if (!source.endsWith('.gitignore') || source.startsWith('/')) return undefined;
  if (Object.hasOwn(start.own, source) || coveredBy(start.ignored)(source)) return undefined;
  return lines((await fileAt(root, start.base, source))?.toString() ?? '');
}

/** New files that git ignores only through a rule that the step itself wrote. They belong to the step. */
export async function hiddenFiles(
  root: string,
  start: TreeAtStart,
  status: TreeStatus,
  env: NodeJS.ProcessEnv,
): Promise<string[]> {
  const wasIgnored = coveredBy(start.ignored);
  const fresh = status.ignored.filter((path) => !wasIgnored(path) && !isBuildOutput(path));
  if (fresh.length === 0) return [];
  const input = `${fresh.join('\0')}\0`;
  const fields = (await tryGit(root, ['check-ignore', '-v', '-z', '--no-index', '--stdin'], { input })).stdout.split(
    '\0',
  );
  const rules = new Map<string, string[] | undefined>();
  const hidden: string[] = [];
  for (let at = 0; at + 3 < fields.length; at += 4) {
    const [source = '', , pattern = '', path = ''] = fields.slice(at, at + 4);
    if (!rules.has(source)) rules.set(source, await rulesBefore(root, start, source));
    if (rules.get(source)?.includes(pattern.trim()) === false) hidden.push(path);
  }
  const folders = hidden.filter((path) => path.endsWith('/'));
  const list = ['--literal-pathspecs', 'ls-files', '-z', '--others', '--', ...folders];
  const inside = folders.length > 0 ? splitNul(await git(root, list, { env })) : [];
  return [...hidden, ...inside].filter(
    (path) => !path.endsWith('/') && !wasIgnored(path) && !looksSecret(path) && !isLitter(path) && !isRebuilt(path),
  );
}

/** The tracked files whose changes the person has hidden from git, with skip-worktree or assume-unchanged. */
export async function flaggedFiles(root: string): Promise<string[]> {
  const listed = (await git(root, ['ls-files', '-v', '-z'])).matchAll(/(?:^|\0)[a-zS] ([^\0]+)/g);
  return Array.from(listed, ([, path = '']) => path).filter((path) => stampOf(root, path) !== 'missing');
}

/** Where the disk ignores case, git's status misses a rename that changes nothing else. Gives the old and the new name. */
export async function renamedInCase(root: string, env: NodeJS.ProcessEnv): Promise<[string, string][]> {
  const list = async (...flags: string[]): Promise<string[]> =>
    splitNul(await git(root, ['-c', 'core.ignorecase=false', 'ls-files', '-z', ...flags], { env }));
  const others = new Map((await list('--others', '--exclude-standard')).map((path) => [path.toLowerCase(), path]));
  return (others.size > 0 ? await list() : []).flatMap((old): [string, string][] => {
    const now = others.get(old.toLowerCase());
    return now ? [[old, now]] : [];
  });
}
