import { accessSync, constants } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { basename, dirname, isAbsolute, join } from 'node:path';
import { realPath } from '../../anchor/locate.ts';
import { isInside } from '../../anchor/paths.ts';
import { statIfPresent } from '../../system/files.ts';
import { shortHash } from '../../system/hash.ts';

/** The workspace in which a worker's agent works, the one for its checks, the one that the workers share, and doctor's. */
export type Slot = `agent-${number}` | `checks-${number}` | 'spare' | 'doctor';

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
export function workspacesHome(checkout: string): string {
  const state = stateFolder();
  const usual = isInside(checkout, state)
    ? join(dirname(checkout), '.goal-loop-workspaces')
    : join(state, 'goal-loop/workspaces');
  return realPath(canBeMade(usual) ? usual : join(tmpdir(), `goal-loop-workspaces-${process.getuid?.()}`));
}

function repositoryFolderName(checkout: string): string {
  return `${basename(checkout)}-${shortHash(checkout).slice(0, 8)}`;
}

/** Holds one loop's workspaces. */
export function workspacesFolder(checkout: string, project: string): string {
  return join(workspacesHome(checkout), repositoryFolderName(checkout), project);
}

/** The top of a workspace. It has the name of the person's folder, since tools such as Docker Compose go by that. */
export function workspaceRoot(checkout: string, project: string, slot: Slot): string {
  return join(workspacesFolder(checkout, project), slot, basename(checkout));
}

/** Where files go that somebody made in a workspace, and that are in no commit. It outlasts the loop. */
export function keptFolder(checkout: string, project: string): string {
  return join(dirname(workspacesFolder(checkout, project)), '.kept', project);
}
