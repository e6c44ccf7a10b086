import { readFileSync } from 'node:fs';
import Mustache from 'mustache';
import { packagePath } from './installation.ts';

/** Fills Mustache text. Values go in as they are, and are never read as a template themselves. */
export function fill(template: string, values: object): string {
  return Mustache.render(template, values, {}, { escape: String });
}

/** Fills a file of `templates/`. */
export function renderTemplate(name: string, values: object = {}): string {
  return fill(readFileSync(packagePath('templates', name), 'utf8'), values);
}

let phrases: Map<string, string> | undefined;

/** Fills one line of `templates/phrases.txt`. */
export function phrase(name: string, values: object = {}): string {
  if (!phrases) {
    const lines = readFileSync(packagePath('templates', 'phrases.txt'), 'utf8').matchAll(/^([\w.-]+): (.*)$/gm);
    phrases = new Map([...lines].map(([, key = '', text = '']) => [key, text]));
  }
  const template = phrases.get(name);
  if (template === undefined) throw new Error(`templates/phrases.txt has no ${name}`);
  return fill(template, values);
}
