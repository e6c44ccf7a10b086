import { phrase, renderTemplate } from '../system/templates.ts';
import { clip } from '../system/text.ts';

/** Starts all that goal-loop sends into a chat, which tells it from a message of the person's. */
export const TAG = '[goal-loop]';

/** Fills a file of `templates/hooks/`. */
export function chatText(name: string, values: object = {}): string {
  return renderTemplate(`hooks/${name}.md`, { tag: TAG, ...values }).trimEnd();
}

/** Claude Code cuts a hook's output at 10,000 characters, and Codex at 2,500 tokens of about four bytes. */
const HOOK_BYTES = 9500;

/** A text as a hook may print it. A brief has its rules and its report first, so they are never what is cut. */
export function forHook(text: string, select: string): string {
  if (Buffer.byteLength(text) <= HOOK_BYTES) return text;
  const hint = `\n\n${phrase('chat.cut', { select })}`;
  return `${clip(text, HOOK_BYTES - Buffer.byteLength(hint))}${hint}`;
}
