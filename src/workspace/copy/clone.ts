import { cpSync, mkdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { InfraError } from '../../system/errors.ts';
import { readIfPresent, statIfPresent, writeAtomic } from '../../system/files.ts';
import { git } from '../../system/git.ts';
import { runProcess } from '../../system/process.ts';
import type { Repository } from '../../system/repository.ts';
import { removeFolder } from '../folders.ts';
import { lstatIfPresent } from '../own/copies.ts';
import { type Setting, settingsForClone, settingsText } from './git-settings.ts';
import { copyHooks, findHooksFolder, hooksFolderInClone, hooksInProject } from './hooks.ts';
import { borrowLfsStore, copyLfsFiles, findLfsStore } from './lfs.ts';

/*
 * A workspace's git folder is a clone that borrows the repository's objects, and has copies of all else. A linked
 * worktree would share the person's stashes, branches, settings and hooks. The folder is written and not made by
 * `git clone`, since it is put right again after each turn.
 */

function writeIfChanged(file: string, text: string, mode?: number): void {
  if (readIfPresent(file) !== text) writeAtomic(file, text, mode);
}

const exclusionOf = (path: string): string => `/${path.replace(/[\\*?[ ]/g, '\\$&')}\n`;

const ALTERNATES = 'objects/info/alternates';
/** Settings under which LFS in a clone writes to the repository's store. */
const WRITING_SETTINGS = 'writing.config';

/** False where an agent has removed the git folder, or has made one of its own, which may be of another format. */
export function isClone(root: string): boolean {
  const folder = join(root, '.git');
  return (
    lstatIfPresent(folder)?.isDirectory() === true &&
    statIfPresent(join(folder, ALTERNATES)) !== undefined &&
    !statIfPresent(join(folder, 'reftable'))
  );
}

/** The git folder from which a clone borrows its objects. */
export function lenderOf(root: string): string | undefined {
  const [objects] = readIfPresent(join(root, '.git', ALTERNATES))?.split('\n') ?? [];
  return objects && dirname(objects);
}

interface SetUp {
  settings: Setting[];
  hooksFolder: string;
  lfsStore: string;
}

/** What the clones of one repository take from it. Its settings are read once. */
export class CloneSource {
  private setUp: Promise<SetUp> | undefined;

  constructor(readonly repository: Repository) {}

  /** Makes the clone's git folder, or takes back what was done to its settings. `excluded` are files never to commit. */
  async writeGitFolder(root: string, excluded: string[] = []): Promise<void> {
    const { gitDir, commonDir } = this.repository;
    const folder = join(root, '.git');
    const { settings, hooksFolder, lfsStore } = await this.readSetUp();
    if (!isClone(root)) await removeFolder(folder);
    mkdirSync(join(folder, 'refs'), { recursive: true });
    const own: Setting[] = [['lfs.storage', 'lfs']];
    const hooks = hooksFolderInClone(this.repository, hooksFolder);
    // Some installers of hooks refuse to work where this is set at all.
    if (hooks !== '.git/hooks' || settings.some(([key]) => key === 'core.hookspath'))
      own.push(['core.hookspath', hooks]);
    // They may hold a token.
    writeIfChanged(join(folder, 'config'), settingsText([...settings, ...own]), 0o600);
    writeIfChanged(join(folder, WRITING_SETTINGS), settingsText([['lfs.storage', lfsStore]]));
    const borrowed = [join(commonDir, 'objects')];
    if (lfsStore !== join(commonDir, 'lfs')) borrowed.push(borrowLfsStore(folder, lfsStore));
    writeIfChanged(join(folder, ALTERNATES), `${borrowed.join('\n')}\n`);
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

  private readSetUp(): Promise<SetUp> {
    const { repository } = this;
    this.setUp ??= (async () => ({
      settings: await settingsForClone(repository.root),
      hooksFolder: await findHooksFolder(repository),
      lfsStore: await findLfsStore(repository),
    }))();
    return this.setUp;
  }

  /** Writes the hooks in the clone's git folder. Returns the paths of those that are files of the project. */
  async copyHooks(root: string): Promise<string[]> {
    const { hooksFolder } = await this.readSetUp();
    copyHooks(this.repository, hooksFolder, root);
    return hooksInProject(this.repository, hooksFolder);
  }

  /** Replaces all of the clone's refs with copies of the remote-tracking refs, the tags and `more`. */
  async copyRefs(root: string, more: string[] = [], own: string[][] = []): Promise<void> {
    const folder = join(root, '.git');
    const format = '--format=%(objectname) %(refname) %(symref)';
    const listed = await git(this.repository.root, ['for-each-ref', format, 'refs/remotes', 'refs/tags', ...more]);
    const refs = listed.split('\n').flatMap((line) => (line ? [line.split(' ')] : []));
    // The clone's own branch goes in first, so that a kill at any point leaves HEAD on a commit.
    const plain = [...own, ...refs.filter(([, name, goal]) => !goal && name !== own[0]?.[1])];
    writeIfChanged(join(folder, 'packed-refs'), plain.map(([id, name]) => `${id} ${name}\n`).join(''));
    for (const name of ['refs', 'logs']) rmSync(join(folder, name), { recursive: true, force: true });
    mkdirSync(join(folder, 'refs'));
    for (const [, name = '', goal] of refs) if (goal) writeAtomic(join(folder, name), `ref: ${goal}\n`);
  }
}

/** Puts a clone's HEAD on the branch, and that on the commit. The index and the files stay. */
export function setHead(root: string, branch: string, commit: string): void {
  const ref = join(root, '.git/refs/heads', branch);
  // The name of an agent's branch may be the start of this one's, or start with it.
  for (const file of [ref, join(root, '.git/logs/refs/heads', branch)]) {
    if (statIfPresent(dirname(file))?.isFile()) rmSync(dirname(file));
    if (statIfPresent(file)?.isDirectory()) rmSync(file, { recursive: true });
  }
  writeIfChanged(ref, `${commit}\n`);
  writeIfChanged(join(root, '.git/HEAD'), `ref: refs/heads/${branch}\n`);
}

/** Under these variables a git command in a clone writes its objects to the repository, where every clone sees them. */
export function writingTo({ commonDir }: Repository, root: string): NodeJS.ProcessEnv {
  const count = Number(process.env.GIT_CONFIG_COUNT ?? 0);
  return {
    GIT_OBJECT_DIRECTORY: join(commonDir, 'objects'),
    GIT_CONFIG_COUNT: `${count + 1}`,
    [`GIT_CONFIG_KEY_${count}`]: 'include.path',
    [`GIT_CONFIG_VALUE_${count}`]: join(root, '.git', WRITING_SETTINGS),
  };
}

/** Gives the repository those objects of the commits that only the clone has. */
export async function copyObjects(root: string, repository: Repository, commits: string[]): Promise<void> {
  await copyLfsFiles(root, repository);
  // The walk ends at what the repository has, and fetches nothing that a partial clone lacks.
  const walk = ['rev-list', '--objects', '--no-object-names', '--missing=allow-any', ...commits];
  const objects = await git(root, [...walk, '--not', '--alternate-refs', '--']);
  if (objects === '') return;
  const pipe = 'git pack-objects -q --local --stdout | git --git-dir="$1" unpack-objects -q';
  const { exitCode, output } = await runProcess('/bin/sh', ['-c', pipe, 'sh', repository.commonDir], {
    cwd: root,
    env: { GIT_DIR: undefined, GIT_WORK_TREE: undefined, GIT_INDEX_FILE: undefined },
    input: `${objects}\n`,
    leaveChildren: true,
  });
  if (exitCode !== 0) throw new InfraError(`git could not copy a commit from ${root}: ${output.trim()}`);
}
