import { join } from 'node:path';
import { listIfPresent, statIfPresent } from '../system/files.ts';

/** Changes whenever GOAL.md or LOOP.md does, and costs no parsing. */
export function documentsStamp(anchor: string): string {
  return listIfPresent(anchor)
    .filter((name) => /^(goal|loop)\.md$/i.test(name))
    .map((name) => statIfPresent(join(anchor, name)))
    .map((stats) => `${stats?.size}:${stats?.ctimeMs}`)
    .join(' ');
}
