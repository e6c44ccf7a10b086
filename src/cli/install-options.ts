import type { Command } from 'commander';
import { CLIENTS } from '../chat/install/clients.ts';
import type { Selection } from '../chat/install/install.ts';
import { globalScope, projectScope, type Scope } from '../chat/install/scope.ts';

export interface InstallFlags {
  agent?: string[];
  global?: boolean;
  gitHooks?: boolean;
  json?: boolean;
}

export function withInstallOptions(command: Command): Command {
  return command
    .option('--agent <names...>', `only these clients: ${CLIENTS.map(({ name }) => name).join(', ')}`)
    .option('--global', 'in your home folder, for every project')
    .option('--git-hooks', "the pre-commit and pre-push hooks; no client's files unless --agent names it")
    .option('--json', 'print JSON');
}

export function readInstallFlags({ agent = [], global, gitHooks = false }: InstallFlags): [Scope, Selection] {
  const agents = agent.flatMap((names) => names.split(',')).map((name) => name.trim().toLowerCase());
  return [global ? globalScope() : projectScope(process.cwd()), { agents, gitHooks }];
}
