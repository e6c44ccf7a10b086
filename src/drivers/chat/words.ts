import { renderTemplate } from '../../system/templates.ts';

/** Starts all that goal-loop sends into a chat, which tells it from a message of the person's. */
export const TAG = '[goal-loop]';

/** Fills a file of `templates/hooks/`. */
export function chatText(name: string, values: object = {}): string {
  return renderTemplate(`hooks/${name}.md`, { tag: TAG, ...values }).trimEnd();
}
