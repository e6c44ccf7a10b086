import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** A file for one call of a CLI, in a folder that only the person can read. */
export function writePassingFile(name: string, text: string): { path: string; remove(): void } {
  const folder = mkdtempSync(join(tmpdir(), 'goal-loop-'));
  writeFileSync(join(folder, name), text);
  return { path: join(folder, name), remove: () => rmSync(folder, { recursive: true, force: true }) };
}
