import { createHash } from 'node:crypto';

/** Twelve hex digits that stand for the parts. */
export function shortHash(...parts: string[]): string {
  return createHash('sha256').update(parts.join('\0')).digest('hex').slice(0, 12);
}
