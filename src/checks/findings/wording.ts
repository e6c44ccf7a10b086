import { renderTemplate } from '../../system/templates.ts';
import { oneLine } from '../../system/text.ts';
import type { Finding } from './finding.ts';

/** Fills a file of `templates/findings/`, whose first line is the title and whose rest is the body. */
export function word(template: string, name: string, values: object): Pick<Finding, 'title' | 'body'> {
  const text = renderTemplate(`findings/${template}.md`, { ...values, name: oneLine(name) });
  const lineEnd = text.indexOf('\n');
  return { title: text.slice(0, lineEnd), body: text.slice(lineEnd).trim() };
}
