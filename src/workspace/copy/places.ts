import { accessSync, constants } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { basename, dirname, isAbsolute, join } from 'node:path';
import { realPath } from '../../state/locate.ts';
import { isInside } from '../../state/paths.ts';
import { listIfPresent, statIfPresent } from '../../system/files.ts';
import { shortHash } from '../../system/hash.ts';

/** The workspace in which a worker's agent works, the one for its checks, the one that the workers share, and doctor's. */
export type Slot = `agent-${number}` | `checks-${number}` | 'spare' | 'review' | 'doctor';

function canBeMade(folder: string): boolean {
  const stats = statIfPresent(folder);
  if (!stats) return canBeMade(dirname(folder));
  try {
    accessSync(folder, constants.W_OK);
    return stats.isDirectory();
  } catch {
    return false;
  }
}

export function stateFolder(): string {
  const given = process.env.XDG_STATE_HOME;
  return given && isAbsolute(given) ? given : join(homedir(), '.local/state');
}

/**
 * Holds the workspaces of every repository. It lies outside the project, where test runners would find it, and if it
 * can, outside any folder that a restart empties. A container may have no home to write to.
 */
function workspacesHome(checkout: string): string {
  const state = stateFolder();
  const usual = isInside(checkout, state) ? join(dirname(checkout), '.goal-loop-workspaces') : join(state, 'goal-loop');
  return realPath(canBeMade(usual) ? usual : join(tmpdir(), `goal-loop-workspaces-${process.getuid?.()}`));
}

const HASH_LENGTH = 8;

/** Holds one loop's workspaces. Its name is short, since a socket that a tool opens there has 107 bytes for its path. */
export function workspacesFolder(checkout: string, project: string): string {
  return join(workspacesHome(checkout), shortHash(checkout, project).slice(0, HASH_LENGTH));
}

/** Those of every loop on this machine. */
export function allWorkspacesFolders(checkout: string): string[] {
  const home = workspacesHome(checkout);
  const names = listIfPresent(home).filter((name) => name.length === HASH_LENGTH && /^[0-9a-f]+$/.test(name));
  return names.map((name) => join(home, name));
}

/** The top of a workspace. It has the name of the person's folder, since tools such as Docker Compose go by that. */
export function workspaceRoot(checkout: string, project: string, slot: Slot): string {
  return join(workspacesFolder(checkout, project), slot, basename(checkout));
}

/** Where files go that somebody made in a workspace, and that are in no commit. It outlasts the loop. */
export function keptFolder(checkout: string, project: string): string {
  const repository = `${basename(checkout)}-${shortHash(checkout).slice(0, HASH_LENGTH)}`;
  return join(workspacesHome(checkout), '.kept', repository, project);
}
