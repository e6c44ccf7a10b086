import type { Command } from 'commander';
import type { Listing } from '../../../board-adapter/card-folder.ts';
import { type Board, BoardError } from '../../../board-adapter/index.ts';
import { openBoardFor } from '../../app/board-access.ts';
import { Refusal } from '../../system/errors.ts';
import { plain } from '../../system/text.ts';
import { withLoopOptions } from '../options.ts';
import { print, printJson, warn } from '../output.ts';
import type { SetExitCode } from '../program.ts';

type Format = 'json' | 'table' | 'compact';

interface SharedOptions {
  dir?: string;
  project?: string;
  anchorDir?: string;
  json?: boolean;
  table?: boolean;
  compact?: boolean;
  oneline?: boolean;
  color?: boolean;
}

export type Context = ReturnType<typeof openBoardFor> & { format: Format; setExitCode: SetExitCode };

/** `declare` adds the arguments and options; `run` gets them parsed, with the board open. */
export interface Subcommand<Options> {
  declare(command: Command): Command;
  run(context: Context, options: Options, args: string[]): void | Promise<void>;
}

function formatOf({ json, table, compact, oneline }: SharedOptions): Format {
  if (json) return 'json';
  if (compact || oneline) return 'compact';
  const preferred = table ? undefined : process.env.KANBAN_OUTPUT?.replace('oneline', 'compact');
  return preferred === 'json' || preferred === 'compact' ? preferred : 'table';
}

export function codeOf(error: Refusal): string {
  return error instanceof BoardError ? error.code : 'INTERNAL_ERROR';
}

/** As in kanban-md, an error goes to stdout in JSON mode, and one with a code of its own exits 1. */
function report(error: Refusal, format: Format): number {
  const code = codeOf(error);
  if (format !== 'json') warn(error.message);
  else printJson({ error: error.message, code, details: error instanceof BoardError ? error.details : undefined });
  return code === 'INTERNAL_ERROR' ? 2 : 1;
}

function reportUsageError(text: string, write: (text: string) => void): void {
  // Parsing has stopped, perhaps short of --json.
  if (formatOf({ json: process.argv.includes('--json') }) !== 'json') write(text);
  else printJson({ error: text.replace(/^error: /, '').trim(), code: 'INTERNAL_ERROR' });
}

/** Every level takes the shared options, so that they work before or after the subcommand. */
export function attach<Options>(command: Command, subcommand: Subcommand<Options>, setExitCode: SetExitCode): void {
  withLoopOptions(subcommand.declare(command).optionsGroup('Board and output:'))
    .option('--dir <board>', "any kanban-md board's folder, in place of the loop's")
    .option('--json', 'print JSON')
    .option('--table', 'print for people, whatever KANBAN_OUTPUT says')
    .option('--compact', 'print one line a card')
    .option('--oneline', 'the same as --compact')
    .option('--no-color', 'print no colours')
    .configureOutput({ outputError: reportUsageError })
    .action(async () => {
      const options = command.optsWithGlobals<SharedOptions>();
      const { dir, project, anchorDir } = options;
      const format = formatOf(options);
      if (!options.color || !command.opts<SharedOptions>().color) process.env.NO_COLOR = '1';
      try {
        const context = { ...openBoardFor({ dir, project, anchorDir }), format, setExitCode };
        await subcommand.run(context, options as Options, command.args);
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        setExitCode(report(error, format));
      }
    });
}

/** The board's cards, with each broken one named on stderr. */
export function listAndWarn(board: Board): Listing {
  const listing = board.list();
  for (const { file, problem } of listing.broken) warn(`broken card ${file}: ${problem}`);
  return listing;
}

export function answer({ format }: Context, json: unknown, text: string): void {
  if (format === 'json') printJson(json);
  else print(plain(text));
}
