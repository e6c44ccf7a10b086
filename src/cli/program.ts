import { Command, CommanderError } from 'commander';
import { asInfraError, errorCode, Refusal } from '../system/errors.ts';
import { maskValues } from '../system/secrets.ts';
import { CATALOGUE } from './catalogue.ts';

export type SetExitCode = (code: number) => void;

/** What a file in `commands/` exports. It adds its options and action to the command of its name. */
export interface CommandModule {
  define(command: Command, setExitCode: SetExitCode): void;
}

async function explain(error: unknown): Promise<number> {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 2;
  if (error instanceof Error && 'syscall' in error && error.syscall === 'uv_cwd') {
    return explain(new Refusal('The current folder has been deleted. Change to one that exists.'));
  }
  const known = error instanceof Refusal ? error : asInfraError(error);
  if (known) {
    process.stderr.write(`goal-loop: ${maskValues(known.message)}\n`);
    return known instanceof Refusal ? 2 : 5;
  }
  process.stderr.write(
    maskValues(`goal-loop hit a bug. Please report it.\n${error instanceof Error ? error.stack : error}\n`),
  );
  return 1;
}

/** A reader that has gone, such as `head` or a closed terminal, must not cut a verdict short. */
function ignoreClosedPipe(error: Error): void {
  if (errorCode(error) !== 'EPIPE' && errorCode(error) !== 'EIO' && errorCode(error) !== 'ENOSPC') throw error;
}

export async function runCli(argv: string[], version: string): Promise<number> {
  process.stdout.on('error', ignoreClosedPipe);
  process.stderr.on('error', ignoreClosedPipe);
  const program = new Command('goal-loop')
    .description('Keeps a coding agent working toward a goal until shell checks say that it is met.')
    .version(version)
    .enablePositionalOptions()
    .exitOverride()
    .helpCommand(false)
    .addHelpText(
      'after',
      '\nStart with:\n  goal-loop scaffold --project x --goal "Get the tests green"\n  goal-loop run',
    );
  const words = argv[0] === 'help' || argv.length === 0 ? [...argv.slice(1), '--help'] : argv;
  let exitCode = 0;
  try {
    for (const [heading, commands] of Object.entries(CATALOGUE)) {
      for (const [name, summary] of Object.entries(commands)) {
        const command = program.command(name).description(summary).helpGroup(heading);
        if (name !== words[0]) continue;
        const module: CommandModule = await import(`./commands/${name}.ts`);
        module.define(command, (code) => {
          exitCode = code;
        });
      }
    }
    await program.parseAsync(words, { from: 'user' });
    return exitCode;
  } catch (error) {
    return explain(error);
  }
}
