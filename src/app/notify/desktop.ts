import { findProgram } from '../../system/installation.ts';
import { clip } from '../../system/text.ts';
import { deliver } from './command.ts';
import { escapeMarkup, headline, type Milestone } from './milestone.ts';

/** The script never changes: the words reach it as arguments. */
const APPLESCRIPT = ['on run argv', 'display notification (item 2 of argv) with title (item 1 of argv)', 'end run'];

export async function notifyDesktop(milestone: Milestone): Promise<void> {
  const { DISPLAY, WAYLAND_DISPLAY, SSH_CONNECTION } = process.env;
  const title = headline(milestone);
  const body = clip(milestone.message, 400);
  const osascript = !SSH_CONNECTION && findProgram('osascript');
  if (osascript) return deliver(osascript, [...APPLESCRIPT.flatMap((line) => ['-e', line]), title, body]);
  if (!DISPLAY && !WAYLAND_DISPLAY) throw new Error('there is no desktop session. Use a command or a webhook.');
  const notifySend = findProgram('notify-send');
  if (!notifySend) throw new Error('notify-send is not on PATH. Install libnotify.');
  // notify-send reads backslash escapes in the body.
  return deliver(notifySend, ['--app-name=goal-loop', '--', title, escapeMarkup(body).replaceAll('\\', '\\\\')]);
}
