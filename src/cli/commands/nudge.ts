import { type Command, Option } from 'commander';
import { type Loop, openLoop } from '../../loop/loop.ts';
import { type LoopChoice, selectorOf } from '../../state/locate.ts';
import { copyToClipboard } from '../../system/clipboard.ts';
import { Refusal } from '../../system/errors.ts';
import { findProgram, selfCommand } from '../../system/installation.ts';
import { renderTemplate } from '../../system/templates.ts';
import { plain, shellWord } from '../../system/text.ts';
import { positiveDuration, withLoopOptions } from '../options.ts';
import { print, printJson, untilInterrupted, warn } from '../output.ts';
import type { SetExitCode } from '../program.ts';

type Flags = LoopChoice & { copy?: boolean; json?: boolean; tmux?: string; idle?: number };

const DEFAULT_IDLE_MS = 20_000;

/** How to start goal-loop, where the agent's shell will not find it. npx and npm scripts add to PATH only for themselves. */
function commandOffPath(): string | undefined {
  const found = findProgram('goal-loop');
  return found && !found.includes('/node_modules/.bin/') ? undefined : selfCommand().map(shellWord).join(' ');
}

async function printNudge(loop: Loop, flags: Flags): Promise<void> {
  const select = selectorOf(loop) || ` --project ${loop.project}`;
  const text = renderTemplate('nudge.md', { select, command: commandOffPath() }).trimEnd();
  if (flags.json) printJson({ nudge: text });
  else print(text);
  if (!flags.copy) return;
  warn(
    (await copyToClipboard(text))
      ? 'Copied. Paste it into your agent chat.'
      : 'No clipboard program answered (pbcopy, wl-copy, xclip, xsel). Copy the text above.',
  );
}

async function nudgePane(loop: Loop, target: string, idleMs = DEFAULT_IDLE_MS): Promise<number> {
  const { driveByTmux } = await import('../../chat/tmux/drive.ts');
  const signal = untilInterrupted();
  try {
    const tell = (line: string): void => print(plain(line));
    const reply = await driveByTmux(loop, { target, idleMs, signal, tell, command: commandOffPath() });
    tell(reply.message ?? '');
    if (reply.state === 'confirm')
      print(`If so, run goal-loop next${selectorOf(loop)} --yes, then this command again.`);
    return reply.exit_code;
  } catch (error) {
    if (!signal.aborted) throw error;
    warn('No longer nudging. The cycle stays open: run this command again, or goal-loop stop.');
    return 130;
  }
}

export function define(command: Command, setExitCode: SetExitCode): void {
  withLoopOptions(command)
    .option('--copy', 'also put it on the clipboard')
    .addOption(
      new Option('--tmux <pane>', 'drive the agent in this tmux pane, by typing when it is idle').conflicts([
        'copy',
        'json',
      ]),
    )
    .option('--idle <duration>', 'with --tmux: how long the pane must stand still (default: 20s)', positiveDuration)
    .option('--json', 'print JSON')
    .action(async (flags: Flags) => {
      if (flags.tmux !== undefined) setExitCode(await nudgePane(openLoop(flags), flags.tmux, flags.idle));
      else if (flags.idle) throw new Refusal('--idle is for --tmux. Name a pane, or leave it out.');
      else await printNudge(openLoop(flags), flags);
    });
}
