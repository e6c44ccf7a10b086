import { type Document, parseDocument } from 'yaml';
import { messageOf } from '../src/system/errors.ts';
import { FileError } from './error.ts';

/**
 * Every scalar stays text, so `007` and a timestamp's nanoseconds come through as written; only null is told apart.
 * `linesAbove` counts the lines of the file that come before the YAML.
 */
export function parseYaml(text: string, file: string, linesAbove = 0): Document {
  const document = parseDocument(text, {
    schema: 'failsafe',
    customTags: ['null'],
    prettyErrors: false,
    logLevel: 'error',
  });
  const [error] = document.errors;
  if (!error) return document;
  const line = text.slice(0, error.pos[0]).split('\n').length + linesAbove;
  const fix = error.code === 'BLOCK_AS_IMPLICIT_KEY' ? 'Put a value that holds ": " in quotes' : 'Mend the YAML';
  throw new FileError(file, `${error.message.split('\n')[0]}. ${fix}.`, line);
}

export function isMapping(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function readMapping(text: string, file: string, linesAbove = 0): Record<string, unknown> {
  const document = parseYaml(text, file, linesAbove);
  let value: unknown;
  try {
    value = document.toJS() ?? {};
  } catch (error) {
    throw new FileError(file, `${messageOf(error)}. Put a value that starts with * in quotes.`);
  }
  if (isMapping(value)) return value;
  throw new FileError(file, 'This is not a YAML mapping. Write one `key: value` a line.', linesAbove + 1);
}

/** Where a top-level key stands, for messages. */
export function lineOfKey(text: string, key: string, linesAbove = 0): number | undefined {
  const index = text.split('\n').findIndex((line) => line.startsWith(`${key}:`));
  return index < 0 ? undefined : index + 1 + linesAbove;
}

/** YAML 1.1's booleans, which kanban-md reads. Undefined for other values. */
export function readFlag(value: unknown): boolean | undefined {
  if (typeof value !== 'string') return undefined;
  if (/^(true|yes|y|on)$/i.test(value)) return true;
  return /^(false|no|n|off)$/i.test(value) ? false : undefined;
}
