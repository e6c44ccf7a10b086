import { shortHash } from '../../system/hash.ts';
import type { Diagnostic } from './diagnostic-forms.ts';

/** For each file, how often a check reports each message. */
export type ErrorCounts = Record<string, Record<string, number>>;

/** The same for an error that has only moved to another line. */
export function errorKey({ text }: Diagnostic): string {
  return shortHash(text.split('\n')[0]?.replace(/[\d\s]+/g, '') ?? '');
}

export function countErrors(errors: Diagnostic[]): ErrorCounts {
  const counts: ErrorCounts = {};
  for (const error of errors) {
    const inFile = counts[error.path] ?? {};
    counts[error.path] = inFile;
    inFile[errorKey(error)] = (inFile[errorKey(error)] ?? 0) + 1;
  }
  return counts;
}

/** In one file, or in all. */
export function totalOf(counts: ErrorCounts, path?: string): number {
  const files = path === undefined ? Object.values(counts) : [counts[path] ?? {}];
  return files.flatMap(Object.values).reduce((sum, each) => sum + each, 0);
}
