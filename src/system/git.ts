import { InfraError } from './errors.ts';
import { type ProcessOptions, type ProcessResult, runProcess } from './process.ts';

export type GitOptions = Pick<ProcessOptions, 'env' | 'input' | 'timeoutMs' | 'signal' | 'leaveChildren' | 'onOutput'>;

/** Git sets these for its hooks. Inherited, they would point every call at another index or tree. */
const AMBIENT: NodeJS.ProcessEnv = { GIT_DIR: undefined, GIT_WORK_TREE: undefined, GIT_INDEX_FILE: undefined };

const HOOKS_FOLDER = 'core.hooksPath=';

/** Options under which git runs the hooks in this folder and no others: `tryGit` turns off those in git's settings. */
export function onlyHooksIn(folder: string): string[] {
  return ['-c', `${HOOKS_FOLDER}${folder}`];
}

export const NO_HOOKS: string[] = onlyHooksIn('/dev/null');

/** These run no hook, and are how the person's hooks are looked up, so they must see the settings as they are. */
const READS_SETTINGS = /^(config|rev-parse|hook)$/;

let skipsHooks = false;

/**
 * A hook may run the project's scripts, which under a sandbox must not run outside it. Nearly every command has one:
 * even `git status` may call post-index-change. A call that names a folder with `onlyHooksIn` still gets those.
 */
export function skipGitHooks(skips: boolean): void {
  skipsHooks = skips;
}

/** The names of the hooks that stand in git's settings, as `hook.NAME.event`. Git runs them from 2.54 on. */
export async function hooksInSettings(cwd: string, env?: NodeJS.ProcessEnv): Promise<string[]> {
  const { stdout } = await tryGit(cwd, ['config', '-z', '--name-only', '--get-regexp', '^hook\\..*\\.event$'], { env });
  return [...new Set(splitNul(stdout).map((key) => key.slice('hook.'.length, -'.event'.length)))];
}

/** Variables that turn off each hook in git's settings. `-c` would not do, since it cannot take a name with `=` in it. */
async function withoutHooksInSettings(cwd: string, env: NodeJS.ProcessEnv | undefined): Promise<NodeJS.ProcessEnv> {
  let count = Number({ ...process.env, ...env }.GIT_CONFIG_COUNT ?? 0);
  const variables: NodeJS.ProcessEnv = {};
  for (const name of await hooksInSettings(cwd, env)) {
    variables[`GIT_CONFIG_KEY_${count}`] = `hook.${name}.enabled`;
    variables[`GIT_CONFIG_VALUE_${count}`] = 'false';
    variables.GIT_CONFIG_COUNT = String(++count);
  }
  return variables;
}

/** Runs git with an argument list, in which every word stays as it is, and leaves the exit code to the caller. */
export async function tryGit(cwd: string, args: string[], options: GitOptions = {}): Promise<ProcessResult> {
  const namesHooksFolder = args.some((word, index) => args[index - 1] === '-c' && word.startsWith(HOOKS_FOLDER));
  if (skipsHooks && !namesHooksFolder && !READS_SETTINGS.test(args[0] ?? ''))
    return tryGit(cwd, [...NO_HOOKS, ...args], options);
  const hooksOff = namesHooksFolder ? await withoutHooksInSettings(cwd, options.env) : {};
  const env = { ...AMBIENT, GIT_TERMINAL_PROMPT: '0', ...options.env, ...hooksOff };
  const result = await runProcess('git', args, {
    leaveChildren: true,
    ...options,
    cwd,
    env,
    keepBytes: 256 << 20,
  });
  if (result.ending === 'not-started')
    throw new InfraError(
      `git could not be started in ${cwd} (${result.stderr.trim()}). Install git, or put it on PATH.`,
    );
  return result;
}

/** Git's output without its last newline. Throws where git fails. */
export async function git(cwd: string, args: string[], options: GitOptions = {}): Promise<string> {
  const result = await tryGit(cwd, args, options);
  if (result.exitCode !== 0) throw new InfraError(`git ${args[0]} failed in ${cwd}: ${result.output.trim()}`);
  return result.stdout.replace(/\n$/, '');
}

/** The items of output that git printed with `-z`. */
export function splitNul(output: string): string[] {
  return output.split('\0').filter(Boolean);
}

/** A file as a checkout of the commit would have it, or undefined where the commit has no such file. */
export async function fileAt(cwd: string, commit: string, path: string): Promise<Buffer | undefined> {
  const chunks: Buffer[] = [];
  const onOutput = (chunk: Buffer, stream: string): unknown => stream === 'stdout' && chunks.push(chunk);
  const { exitCode } = await tryGit(cwd, ['cat-file', '--filters', `${commit}:${path}`], { onOutput });
  return exitCode === 0 ? Buffer.concat(chunks) : undefined;
}

export async function modeAt(cwd: string, commit: string, path: string): Promise<number | undefined> {
  const { stdout } = await tryGit(cwd, ['--literal-pathspecs', 'ls-tree', commit, '--', path]);
  return Number.parseInt(stdout, 8) || undefined;
}

export async function isAncestor(cwd: string, commit: string, of: string): Promise<boolean> {
  return (await tryGit(cwd, ['merge-base', '--is-ancestor', commit, of])).exitCode === 0;
}

/** The commit that a name stands for, if any. */
export async function resolveCommit(cwd: string, name: string): Promise<string | undefined> {
  const result = await tryGit(cwd, ['rev-parse', '-q', '--verify', '--end-of-options', `${name}^{commit}`]);
  return result.exitCode === 0 ? result.stdout.trim() : undefined;
}

/** The branch that is checked out; undefined on a detached HEAD. */
export async function currentBranch(cwd: string): Promise<string | undefined> {
  return (await git(cwd, ['branch', '--show-current'])) || undefined;
}

/** The paths in which two commits or trees differ. */
export async function changedPaths(cwd: string, from: string, to: string): Promise<Set<string>> {
  return new Set(splitNul(await git(cwd, ['diff-tree', '-r', '-z', '--name-only', '--no-renames', from, to])));
}

export async function changesBetween(
  cwd: string,
  from: string,
  to: string,
): Promise<{ path: string; kind: 'added' | 'modified' | 'deleted' }[]> {
  const words = splitNul(await git(cwd, ['diff-tree', '-r', '-z', '--name-status', '--no-renames', from, to]));
  const kindOf = (letter: string | undefined): 'added' | 'modified' | 'deleted' =>
    letter === 'A' ? 'added' : letter === 'D' ? 'deleted' : 'modified';
  return words.flatMap((path, index) => (index % 2 === 1 ? { path, kind: kindOf(words[index - 1]) } : []));
}

export interface LineChange {
  path: string;
  added: number;
  removed: number;
}

/** For each path that differs. A file that was moved is left out. */
export async function lineChanges(cwd: string, from: string, to: string): Promise<LineChange[]> {
  const rows = splitNul(await git(cwd, ['diff-tree', '-r', '-z', '-M', '--diff-filter=r', '--numstat', from, to]));
  return rows.map((row) => {
    const [added, removed, ...path] = row.split('\t');
    return { path: path.join('\t'), added: Number(added) || 0, removed: Number(removed) || 0 };
  });
}

/** As git stores it, which for a file in LFS is a pointer. 0 where there is no such file. */
export async function sizeAt(cwd: string, tree: string, path: string): Promise<number> {
  return Number((await tryGit(cwd, ['cat-file', '-s', `${tree}:${path}`])).stdout);
}
