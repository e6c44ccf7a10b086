import { existsSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import type { SandboxSettings } from '../../config/settings.ts';
import { realPath } from '../../state/locate.ts';
import { HOME_FOLDER, isInside } from '../../state/paths.ts';
import { readIfPresent } from '../../system/files.ts';
import { findRepository } from '../../system/repository.ts';
import { expandPath, homeOf, makeFolder, packageCaches, SECRET_VARIABLES, secretPaths } from './places.ts';

/** Is set for all that runs inside. */
export const INSIDE = 'GOAL_LOOP_SANDBOX';

export interface Sandbox {
  /** The working tree. */
  root: string;
  /** What stays read-only wherever it lies: the anchor, and the person's checkout unless that is `root`. */
  guarded: string[];
  /** What the person has opened, and what an agent needs. */
  opened: SandboxSettings[];
  /** For a git hook, which may stage files: the only parts of git's folder that stay read-only. */
  gitGuarded?: string[] | undefined;
  onBlocked?: ((message: string) => void) | undefined;
}

/** Plain JSON, with real paths that exist. */
export interface Rules {
  write: string[];
  readOnly: string[];
  hidden: string[];
  /** Lie inside what is hidden. */
  shown: string[];
  unset: string[];
  hosts: string[];
  sockets: boolean;
}

const existing = (paths: string[]): string[] => [...new Set(paths.filter(existsSync).map((path) => realPath(path)))];

/** The git folders whose objects a clone borrows. That of a linked worktree lies outside the checkout. */
function lendersOf(commonDir: string): string[] {
  const listed = readIfPresent(join(commonDir, 'objects/info/alternates')) ?? '';
  return listed.split('\n').flatMap((objects) => (objects.startsWith('/') ? dirname(objects) : []));
}

export function rulesOf({ root, guarded, opened, gitGuarded }: Sandbox, env: NodeJS.ProcessEnv): Rules {
  const all = (key: 'write' | 'read' | 'network'): string[] => opened.flatMap((settings) => settings[key] ?? []);
  const [write, read] = [all('write'), all('read')].map((paths) =>
    paths.map((path) => expandPath(path, root, env)),
  ) as [string[], string[]];
  for (const path of write) if (!/\.json$/.test(path)) makeFolder(path);
  const temporary = [env.TMPDIR || tmpdir(), '/tmp', '/var/tmp'];
  const { commonDir = join(root, '.git') } = findRepository(root) ?? {};
  const git = gitGuarded ?? [commonDir, join(root, '.git')];
  const lenders = lendersOf(commonDir);
  // A home that lies in a temporary folder, as in some containers, is no temporary file. Nor are a workspace's fellows.
  const lasting = [realPath(homeOf(env)), ...(lenders.length > 0 ? [root] : [])];
  const secrets = existing(secretPaths(env));
  const shown = existing(read);
  const writable = existing([root, ...temporary, ...packageCaches(env), ...write, ...(gitGuarded ? [commonDir] : [])]);
  return {
    write: writable.filter(
      (path) => !existing(temporary).includes(path) || !lasting.some((each) => isInside(path, each)),
    ),
    readOnly: existing([...guarded, ...git, ...lenders, join(root, HOME_FOLDER)]).filter(
      (path) => !isInside(path, root) && !(gitGuarded && isInside(path, commonDir)),
    ),
    hidden: secrets.filter((secret) => !shown.some((path) => isInside(path, secret))),
    shown: shown.filter((path) => secrets.some((secret) => secret !== path && isInside(secret, path))),
    unset: SECRET_VARIABLES.filter((name) => env[name] && !all('read').includes(`$${name}`)),
    hosts: [...new Set(all('network'))],
    sockets: opened.some(({ sockets }) => sockets),
  };
}

export function alsoOpening(sandbox: Sandbox | undefined, more: SandboxSettings): Sandbox | undefined {
  return sandbox && { ...sandbox, opened: [...sandbox.opened, more] };
}
