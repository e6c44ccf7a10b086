import { homedir } from 'node:os';
import { join } from 'node:path';
import { HOME_FOLDER } from '../../state/paths.ts';
import { besideStores } from '../../state/store.ts';
import { selfCommand } from '../../system/installation.ts';
import { findRepository, type Repository } from '../../system/repository.ts';
import { shellWord } from '../../system/text.ts';

/** Where an install goes: one project, or the person's home. */
export interface Scope {
  global: boolean;
  root: string;
  repository: Repository | undefined;
  /** Holds the record of what was added, and the launcher. */
  store: string;
  /** A shell word for the program. It names no path of this machine where the file might be committed. */
  program: string;
}

/** Every installed command line has this in it, which tells it from one that the person wrote. */
export const SIGNATURE = 'command -v goal-loop ||';

const programOr = (launcher: string): string => `"$(${SIGNATURE} echo ${launcher})"`;

export function projectScope(cwd: string): Scope {
  const repository = findRepository(cwd);
  if (!repository) {
    const store = join(cwd, HOME_FOLDER, '.install');
    return { global: false, root: cwd, repository, store, program: programOr(shellWord(join(store, 'goal-loop'))) };
  }
  return {
    global: false,
    root: repository.root,
    repository,
    store: besideStores({ repository: { ...repository, commonDir: repository.gitDir } }, 'install'),
    program: programOr('"$(git rev-parse --git-dir)/goal-loop/.install/goal-loop"'),
  };
}

export function globalScope(): Scope {
  const [root, folder] = [homedir(), '.local/share/goal-loop/.install'];
  const program = programOr(`~/${folder}/goal-loop`);
  return { global: true, root, repository: undefined, store: join(root, folder), program };
}

export function launcherFile({ store }: Scope): string {
  return join(store, 'goal-loop');
}

/** Starts this goal-loop for a client that does not have it on its PATH. */
export function launcherScript(): string {
  return `#!/bin/sh\nexec ${selfCommand().map(shellWord).join(' ')} "$@"\n`;
}

/**
 * Codex asks for trust anew whenever this line changes, so it must stay as it is. It names its shell, since a client
 * may use the person's, and it always exits 0, since exit 2 would keep the agent from ever stopping.
 */
export function hookLine({ program }: Scope, event: string, client: string): string {
  return `sh -c ${shellWord(`${program} hook ${event} --agent ${client}; exit 0`)} 2>/dev/null`;
}

export function mcpCommand({ program }: Scope): { command: string; args: string[] } {
  return { command: 'sh', args: ['-c', `exec ${program} mcp`] };
}
