import type { Command } from 'commander';
import { changeLines } from '../../chat/install/summary.ts';
import { uninstall } from '../../chat/install/uninstall.ts';
import { type InstallFlags, readInstallFlags, withInstallOptions } from '../install-options.ts';
import { print, printJson } from '../output.ts';

export function define(command: Command): void {
  withInstallOptions(command).action(async (flags: InstallFlags) => {
    const [scope, selection] = readInstallFlags(flags);
    const removed = await uninstall(scope, selection);
    if (flags.json) printJson(removed);
    else if (removed.files.length > 0) print(['Uninstalled:', ...changeLines(scope, removed)].join('\n'));
    else
      print(
        `There is nothing to take out ${scope.global ? 'of your home folder' : 'here. For your home folder, add --global'}.`,
      );
  });
}
