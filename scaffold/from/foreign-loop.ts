import { parseDocument } from 'yaml';
import { lineCount, refusalAt } from '../../src/config/front-matter.ts';
import { readPersonsText } from '../../src/system/text.ts';
import type { Draft } from '../plan.ts';

/** Another tool's loop, read and not yet written. */
export interface ForeignLoop {
  tool: string;
  folder: string;
  project?: string;
  draft: Draft;
  /** What to copy into the anchor: a path in the anchor, and the file or folder that it comes from. */
  copies: Record<string, string>;
  /** What was not converted, or was a guess, each with what to do. */
  needsPerson: string[];
}

export function readForeignText(path: string): string {
  return readPersonsText(path, 2 << 20);
}

/** A YAML file as a map, with every scalar as text. */
export function readForeignYaml(path: string): Record<string, unknown> {
  const text = readForeignText(path);
  const document = parseDocument(text, { schema: 'failsafe', prettyErrors: false, logLevel: 'error' });
  const [error] = document.errors;
  const broken = (offset: number): Error =>
    refusalAt(path, lineCount(text.slice(0, offset)), 'the YAML is broken. Fix it, then convert again.');
  if (error) throw broken(error.pos[0]);
  try {
    return asMap(document.toJS());
  } catch {
    throw broken(0);
  }
}

export function asMap(value: unknown): Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value) ? { ...value } : {};
}

export function asText(value: unknown): string | undefined {
  return (typeof value === 'string' && !/^(null|~)$/.test(value) && value.trim()) || undefined;
}

/** A setting that is a number. Any other value is left out, and listed. */
export function asNumber(name: string, value: unknown, needsPerson: string[], form = /^\d{1,9}$/): number | undefined {
  const text = asText(value);
  if (text === undefined || form.test(text)) return text === undefined ? undefined : Number(text);
  needsPerson.push(`${name} is "${text}", which is no number that fits. Set it in LOOP.md.`);
  return undefined;
}
