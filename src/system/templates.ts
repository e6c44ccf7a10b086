import { readFileSync } from 'node:fs';
import Mustache from 'mustache';
import { packagePath } from './installation.ts';

const loaded = new Map<string, string>();

/** Fills Mustache text. Values go in as they are, and are never read as a template themselves. */
export function fill(template: string, values: object): string {
  return Mustache.render(template, values, {}, { escape: String });
}

/** Fills a file of `templates/`. */
export function renderTemplate(name: string, values: object = {}): string {
  const template = loaded.get(name) ?? readFileSync(packagePath('templates', name), 'utf8');
  loaded.set(name, template);
  return fill(template, values);
}
