import type { Command } from 'commander';
import { install } from '../../chat/install/install.ts';
import { changeLines } from '../../chat/install/summary.ts';
import { type InstallFlags, readInstallFlags, withInstallOptions } from '../install-options.ts';
import { print, printJson } from '../output.ts';

export function define(command: Command): void {
  withInstallOptions(command).action(async (flags: InstallFlags) => {
    const [scope, selection] = readInstallFlags(flags);
    const installed = await install(scope, selection);
    if (flags.json) return printJson(installed);
    const { clients, trust } = installed;
    print(`Installed for ${[...clients, ...(selection.gitHooks ? ['git'] : [])].join(', ')}:`);
    print(changeLines(scope, installed).join('\n'));
    if (clients.length === 0) return;
    if (scope.repository) print('Files that git does not track are listed in .git/info/exclude.');
    if (trust.length > 0) print(`\nLeft for you to do:\n${trust.map((line) => `  ${line}`).join('\n')}`);
    print('\nThen paste the text of goal-loop nudge into the chat.');
  });
}
