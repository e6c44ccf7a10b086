import { type Command, Option } from 'commander';
import { answerPermission } from '../../chat/hooks/permission.ts';
import { readPayload } from '../../chat/hooks/quick.ts';
import { print, warn } from '../output.ts';
import type { SetExitCode } from '../program.ts';

const EVENTS = "a client's stop, tool, prompt or start, with its JSON on stdin; or git's pre-commit or pre-push";

/** A client's events never get here: the entry point answers them. */
export function define(command: Command, setExitCode: SetExitCode): void {
  command
    .argument('<event>', EVENTS)
    .option('--agent <name>', 'the client that calls')
    .addOption(new Option('--mailbox <dir>').hideHelp())
    .addOption(new Option('--folder <dir>').hideHelp())
    .action(async (event: string, { mailbox, folder }: { mailbox?: string; folder?: string }) => {
      if (event === 'pre-commit' || event === 'pre-push') {
        await (await import('../../chat/hooks/git.ts')).verifyGitMay(event, process.cwd());
      } else if (event === 'relay' && mailbox) {
        await (await import('../../chat/relay-server.ts')).serveRelay(mailbox, process.cwd());
      } else if (event === 'permission' && folder) {
        print(answerPermission(readPayload(), folder));
      } else {
        warn(`There is no hook named ${JSON.stringify(event)}. Give ${EVENTS}.`);
        // A client reads exit 2 as "do not stop".
        setExitCode(1);
      }
    });
}
