import type { NotifySettings } from '../../config/settings.ts';
import { messageOf } from '../../system/errors.ts';
import { maskSecrets } from '../../system/secrets.ts';
import { clip, oneLine, plain } from '../../system/text.ts';
import { notifyCommand } from './command.ts';
import { notifyDesktop } from './desktop.ts';
import type { Milestone } from './milestone.ts';
import { notifyWebhook } from './webhook.ts';

export type { Milestone };

const MESSAGE_BYTES = 8000;

async function problemOf(channel: string, sending: Promise<void>): Promise<string[]> {
  try {
    await sending;
    return [];
  } catch (error) {
    return [`The ${channel} notification failed: ${oneLine(maskSecrets(messageOf(error)), 300)}`];
  }
}

/** Tells the person of a milestone on each channel at once. Never throws: it returns the problems, for the log. */
export async function notify(
  settings: NotifySettings | undefined,
  milestone: Milestone,
  cwd: string,
): Promise<string[]> {
  // Masked before it is cut: half of a secret no longer has its shape.
  const safe = { ...milestone, message: clip(maskSecrets(plain(milestone.message)), MESSAGE_BYTES) };
  if (!settings) {
    // Nobody asked for it, so its failure is nobody's problem.
    await problemOf('desktop', notifyDesktop(safe));
    return [];
  }
  const problems = await Promise.all([
    settings.desktop ? problemOf('desktop', notifyDesktop(safe)) : [],
    settings.command ? problemOf('command', notifyCommand(settings.command, safe, cwd)) : [],
    settings.webhook ? problemOf('webhook', notifyWebhook(settings.webhook, safe)) : [],
  ]);
  return problems.flat();
}
