import { cpSync, mkdirSync, readlinkSync, rmSync, symlinkSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { isInside } from '../../anchor/paths.ts';
import { InfraError } from '../../system/errors.ts';
import { listIfPresent, readIfPresent, statIfPresent, writeAtomic } from '../../system/files.ts';
import { git } from '../../system/git.ts';
import { runProcess } from '../../system/process.ts';
import type { Repository } from '../../system/repository.ts';
import { lstatIfPresent } from '../own/copies.ts';
import { type Setting, settingsForClone, settingsText } from './git-settings.ts';
import { turnPaths } from './relocate.ts';

/*
 * A workspace's git folder is a clone that borrows the repository's objects, and has copies of all else. A linked
 * worktree would share the person's stashes, branches, settings and hooks. The folder is written and not made by
 * `git clone`, since it is put right again after each turn.
 */

function writeIfChanged(file: string, text: string): void {
  if (readIfPresent(file) !== text) writeAtomic(file, text);
}

const exclusionOf = (path: string): string => `/${path.replace(/[\\*?[ ]/g, '\\$&')}\n`;

/** What the clones of one repository take from it. Its settings are read once. */
export class CloneSource {
  private settings: Promise<Setting[]> | undefined;

  constructor(readonly repository: Repository) {}

  /** Makes the clone's git folder, or takes back what was done to its settings. `excluded` are files never to commit. */
  async writeGitFolder(root: string, excluded: string[] = []): Promise<void> {
    const { root: source, gitDir, commonDir } = this.repository;
    const folder = join(root, '.git');
    const settings = (await this.readSettings()).map(([key, value]): Setting => {
      return [key, key === 'core.hookspath' && value ? turnPaths(value, [[source, root]]) : value];
    });
    if (lstatIfPresent(folder)?.isDirectory() === false) rmSync(folder);
    mkdirSync(join(folder, 'refs'), { recursive: true });
    writeIfChanged(join(folder, 'config'), settingsText(settings));
    writeIfChanged(join(folder, 'objects/info/alternates'), `${join(commonDir, 'objects')}\n`);
    const persons = readIfPresent(join(commonDir, 'info/exclude')) ?? '';
    writeIfChanged(join(folder, 'info/exclude'), `${persons}\n${excluded.map(exclusionOf).join('')}`);
    const parts = [
      [commonDir, 'shallow'],
      [commonDir, 'info/attributes'],
      [gitDir, 'info/sparse-checkout'],
    ] as const;
    for (const [from, name] of parts) {
      const text = readIfPresent(join(from, name));
      if (text === undefined) rmSync(join(folder, name), { force: true });
      else writeIfChanged(join(folder, name), text);
    }
    // Its filter reads the key from there.
    if (statIfPresent(join(gitDir, 'git-crypt')))
      cpSync(join(gitDir, 'git-crypt'), join(folder, 'git-crypt'), { recursive: true });
    if (!statIfPresent(join(folder, 'HEAD'))) writeAtomic(join(folder, 'HEAD'), 'ref: refs/heads/goal-loop\n');
  }

  private readSettings(): Promise<Setting[]> {
    this.settings ??= settingsForClone(this.repository.root);
    return this.settings;
  }

  /** The folder that the repository's settings name for hooks, from its top. */
  async hooksFolder(): Promise<string | undefined> {
    const { root } = this.repository;
    const [, folder] = (await this.readSettings()).findLast(([key]) => key === 'core.hookspath') ?? [];
    return folder && relative(root, resolve(root, folder));
  }

  /** A hook that is a link to a script of the project leads to the clone's script, if that has it. */
  copyHooks(root: string): void {
    const [from, to] = [join(this.repository.commonDir, 'hooks'), join(root, '.git/hooks')];
    rmSync(to, { recursive: true, force: true });
    mkdirSync(to, { recursive: true });
    for (const name of listIfPresent(from).filter((each) => !each.endsWith('.sample'))) {
      const hook = join(from, name);
      const goal = lstatIfPresent(hook)?.isSymbolicLink() && resolve(from, readlinkSync(hook));
      const own = goal && isInside(this.repository.root, goal) && join(root, relative(this.repository.root, goal));
      if (own && statIfPresent(own)) symlinkSync(own, join(to, name));
      else if (statIfPresent(hook)) cpSync(hook, join(to, name), { recursive: true, dereference: true });
    }
  }

  /** Replaces all of the clone's refs with copies of the remote-tracking refs, the tags and `more`. */
  async copyRefs(root: string, more: string[] = []): Promise<void> {
    const folder = join(root, '.git');
    const format = '--format=%(objectname) %(refname) %(symref)';
    const listed = await git(this.repository.root, ['for-each-ref', format, 'refs/remotes', 'refs/tags', ...more]);
    const refs = listed.split('\n').flatMap((line) => (line ? [line.split(' ')] : []));
    for (const name of ['refs', 'logs']) rmSync(join(folder, name), { recursive: true, force: true });
    mkdirSync(join(folder, 'refs'));
    const plain = refs.filter(([, , goal]) => !goal);
    writeIfChanged(join(folder, 'packed-refs'), plain.map(([id, name]) => `${id} ${name}\n`).join(''));
    for (const [, name = '', goal] of refs) if (goal) writeAtomic(join(folder, name), `ref: ${goal}\n`);
  }
}

/** Puts a clone's HEAD on the branch, and that on the commit. The index and the files stay. */
export function setHead(root: string, branch: string, commit: string): void {
  const ref = join(root, '.git/refs/heads', branch);
  // An agent's branch may have the name of the folder.
  if (statIfPresent(dirname(ref))?.isFile()) rmSync(dirname(ref));
  writeIfChanged(ref, `${commit}\n`);
  writeIfChanged(join(root, '.git/HEAD'), `ref: refs/heads/${branch}\n`);
}

/** Under these variables a git command in a clone writes its objects to the repository, where every clone sees them. */
export function writingTo({ commonDir }: Repository): NodeJS.ProcessEnv {
  const count = Number(process.env.GIT_CONFIG_COUNT ?? 0);
  return {
    GIT_OBJECT_DIRECTORY: join(commonDir, 'objects'),
    GIT_CONFIG_COUNT: `${count + 1}`,
    [`GIT_CONFIG_KEY_${count}`]: 'lfs.storage',
    [`GIT_CONFIG_VALUE_${count}`]: join(commonDir, 'lfs'),
  };
}

/** Gives the repository those objects of the commits that only the clone has. */
export async function copyObjects(root: string, { commonDir }: Repository, commits: string[]): Promise<void> {
  const pipe = 'git pack-objects -q --revs --local --stdout | git --git-dir="$1" unpack-objects -q';
  const { exitCode, output } = await runProcess('/bin/sh', ['-c', pipe, 'sh', commonDir], {
    cwd: root,
    env: { GIT_DIR: undefined, GIT_WORK_TREE: undefined, GIT_INDEX_FILE: undefined },
    input: `${commits.join('\n')}\n`,
    leaveChildren: true,
  });
  if (exitCode !== 0) throw new InfraError(`git could not copy a commit from ${root}: ${output.trim()}`);
}
