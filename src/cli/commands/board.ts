import type { Command } from 'commander';
import { create } from '../board/create.ts';
import { drained } from '../board/drained.ts';
import { edit } from '../board/edit.ts';
import { handoff } from '../board/handoff.ts';
import { list } from '../board/list.ts';
import { archive, move } from '../board/move.ts';
import { overview } from '../board/overview.ts';
import { pick } from '../board/pick.ts';
import { show } from '../board/show.ts';
import { attach, type Subcommand } from '../board/subcommand.ts';
import type { SetExitCode } from '../program.ts';

const SUBCOMMANDS: Record<string, Subcommand<never>> = {
  list,
  show,
  create,
  edit,
  move,
  pick,
  handoff,
  archive,
  drained,
};

export function define(command: Command, setExitCode: SetExitCode): void {
  for (const [name, subcommand] of Object.entries(SUBCOMMANDS)) attach(command.command(name), subcommand, setExitCode);
  attach(command, overview, setExitCode);
  // A command with an action of its own would call a mistyped subcommand an excess argument.
  command.allowExcessArguments().hook('preAction', (_board, acting) => {
    const [word] = command.args;
    if (acting !== command || word === undefined) return;
    command.error(`error: unknown command '${word}'. Use one of ${Object.keys(SUBCOMMANDS).join(', ')}.`);
  });
}
