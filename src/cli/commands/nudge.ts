import type { Command } from 'commander';
import type { LoopChoice } from '../../anchor/locate.ts';
import { selectorOf } from '../../anchor/locate.ts';
import { openLoop } from '../../cycle/loop.ts';
import { copyToClipboard } from '../../system/clipboard.ts';
import { renderTemplate } from '../../system/templates.ts';
import { withLoopOptions } from '../options.ts';
import { print, printJson, warn } from '../output.ts';

async function nudge(flags: LoopChoice & { copy?: boolean; json?: boolean }): Promise<void> {
  const loop = openLoop(flags);
  const text = renderTemplate('nudge.md', { select: selectorOf(loop) || ` --project ${loop.project}` }).trimEnd();
  if (flags.json) printJson({ nudge: text });
  else print(text);
  if (!flags.copy) return;
  warn(
    (await copyToClipboard(text))
      ? 'Copied. Paste it into your agent chat.'
      : 'No clipboard program answered (pbcopy, wl-copy, xclip, xsel). Copy the text above.',
  );
}

export function define(command: Command): void {
  withLoopOptions(command)
    .option('--copy', 'also put it on the clipboard')
    .option('--json', 'print JSON')
    .action(nudge);
}
