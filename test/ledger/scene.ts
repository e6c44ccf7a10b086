import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { PROCESS_PLACE } from '../../src/system/process-id.ts';
import { drive } from '../support/loop.ts';
import { makeRepo, PROJECT_ROOT, writeFiles } from '../support/repo.ts';

export const ANCHORS = join(PROJECT_ROOT, 'test/fixtures/anchors');
const MADE_IN = '/tmp/fixture';
/** A runner on another machine would count as alive for half a minute. */
const MADE_ON = 'ff721aafbeff';

/** The workers' worktrees are in a folder that is named after the repository's path. */
const worktreesOf = (outside) => `repo-${createHash('sha256').update(`${outside}/repo`).digest('hex').slice(0, 8)}`;

/** Rebuilds a scene in a scratch folder. `printed` is what the release that made it showed. */
export function openScene(name, format = 1) {
  const repo = makeRepo({}, { git: false });
  const { text, base64, printed } = JSON.parse(
    readFileSync(join(ANCHORS, `format-${format}-scenes`, `${name}.json`), 'utf8')
      .replaceAll(worktreesOf(MADE_IN), worktreesOf(repo.outside))
      .replaceAll(MADE_ON, PROCESS_PLACE)
      .replaceAll(MADE_IN, repo.outside),
  );
  writeFiles(repo.outside, text);
  for (const [path, bytes] of Object.entries<string>(base64))
    writeFiles(repo.outside, { [path]: Buffer.from(bytes, 'base64') });
  return { ...drive(repo), printed };
}
