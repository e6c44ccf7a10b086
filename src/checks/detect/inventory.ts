import { basename, extname, join, relative } from 'node:path';
import { git, splitNul } from '../../system/git.ts';
import { findRepository } from '../../system/repository.ts';
import { type DetectedCommands, detectCommands } from './commands.ts';
import { walk } from './project.ts';
import { isRuleFileName, ruleFiles } from './rule-files.ts';

/** The first that matches is a file's kind. */
const KINDS = {
  generated:
    /(^|\/)(node_modules|vendor|third_party|dist|coverage)\/|[.-]lock(\.json|\.yaml|b)?$|(^|\/)go\.sum$|\.min\.\w+$|\.(map|pb\.go)$/,
  tests: /(^|\/)(tests?|__tests__|spec|e2e|testdata)\/|(^|\/)(test[_-][^/]*|test|conftest|[^/]*[._-](test|spec))\.\w+$/,
  docs: /\.(mdx?|mdc|rst|adoc)$|(^|\/)(readme|licen[cs]e|changelog|notice|authors)(\.txt)?$/i,
  config:
    /(^|\/)(\.[^/]+|(gnu)?makefile|dockerfile|go\.mod|requirements[^/]*\.txt|[^/]*\.config\.\w+)$|\.(jsonc?|ya?ml|toml|ini|cfg|xml|gradle)$/i,
  source:
    /\.([cm]?[jt]sx?|vue|svelte|py|go|rs|rb|php|java|kts?|scala|swift|[ch](c|pp|xx)?|cs|m|dart|exs?|hs|lua|pl|r|zig|(ba|z)?sh|sql|html|s?css|proto|tf)$/i,
  other: /^/,
};

type FileKind = keyof typeof KINDS;
type KindCounts = Partial<Record<FileKind, number>>;
const FILE_KINDS = Object.keys(KINDS) as FileKind[];
export const DEFAULT_DEPTH = 2;

/** As `scan --json` prints it. Paths are from `root`. */
export interface Inventory {
  root: string;
  files: number;
  kinds: KindCounts;
  /** Source and test files by the ending of their name, the most first. */
  extensions: Record<string, number>;
  /** Each file counts once, in its folder cut to the depth. */
  folders: { path: string; files: number; kinds: KindCounts }[];
  rule_files: string[];
  commands: DetectedCommands;
}

function tally<Key extends string>(keys: Key[]): Record<Key, number> {
  const counts = new Map<Key, number>();
  for (const key of keys) counts.set(key, (counts.get(key) ?? 0) + 1);
  return Object.fromEntries([...counts].sort(([, a], [, b]) => b - a)) as Record<Key, number>;
}

async function listFiles(cwd: string, inGit: boolean): Promise<string[]> {
  if (!inGit) return [...walk(cwd)];
  const list = async (...which: string[]): Promise<string[]> => splitNul(await git(cwd, ['ls-files', '-z', ...which]));
  const [all, deleted] = await Promise.all([list('--cached', '--others', '--exclude-standard'), list('--deleted')]);
  const present = new Set(all);
  for (const path of deleted) present.delete(path);
  return [...present];
}

/** What is in a folder and below it, leaving out what git ignores. */
export async function takeInventory(cwd: string, depth: number = DEFAULT_DEPTH): Promise<Inventory> {
  const repository = findRepository(cwd);
  const root = repository?.root ?? cwd;
  const here = relative(root, cwd);
  const files = (await listFiles(cwd, repository !== undefined)).map((path) => ({
    path: join(here, path),
    kind: FILE_KINDS.find((kind) => KINDS[kind].test(path)) ?? 'other',
    folder: join(here, ...path.split('/').slice(0, -1).slice(0, depth)),
  }));
  const byFolder = new Map<string, FileKind[]>(files.map(({ folder }) => [folder, []]));
  for (const { folder, kind } of files) byFolder.get(folder)?.push(kind);
  const code = files.filter(({ path, kind }) => kind !== 'generated' && KINDS.source.test(path));
  const nestedRules = files.filter(({ path, kind }) => kind !== 'generated' && isRuleFileName(basename(path)));
  return {
    root,
    files: files.length,
    kinds: tally(files.map(({ kind }) => kind)),
    extensions: tally(code.map(({ path }) => extname(path).toLowerCase())),
    folders: [...byFolder]
      .sort(([a], [b]) => (a < b ? -1 : 1))
      .map(([path, kinds]) => ({ path, files: kinds.length, kinds: tally(kinds) })),
    rule_files: [...new Set([...ruleFiles(root, cwd), ...nestedRules.map(({ path }) => path)])],
    commands: detectCommands(cwd, root),
  };
}
