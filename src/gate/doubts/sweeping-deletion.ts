import { basename } from 'node:path';
import { count, listSome } from '../../system/text.ts';
import { doubt, type Rule } from '../findings.ts';
import { isManifest } from '../migration.ts';
import { isSnapshot } from '../test-files/roles.ts';

const MANY_FILES = 10;
const MANY_LINES = 500;
/** These say nothing of what is in them. */
const ANY_PROJECT = /^(src|lib|packages?|index|main|mod|internal|pkg)$/;

const wordsOf = (text: string): string[] =>
  (
    text
      .replace(/(?<=[a-z])(?=[A-Z])/g, ' ')
      .toLowerCase()
      .match(/\p{L}{2,}/gu) ?? []
  ).map((word) => word.replace(/s$/, ''));

/** A step that deletes much, where neither its card nor the goal names the files or their folders. */
export const sweepingDeletion: Rule = async ({ changes, inGit, task, lineChanges }) => {
  if (!inGit || (changes.length < 3 && changes.every(({ kind }) => kind !== 'deleted'))) return [];
  const spoken = new Set(wordsOf(task()));
  const isSpokenOf = (path: string): boolean =>
    wordsOf(path.replace(/\.\w+$/, '')).some((word) => spoken.has(word) && !ANY_PROJECT.test(word));
  const all = (await lineChanges()).filter(({ path }) => !isManifest(path) && !isSnapshot(path));
  const deleted = new Set(changes.flatMap(({ path, kind }) => (kind === 'deleted' ? path : [])));
  const arrived = new Set(changes.flatMap(({ path, kind }) => (kind === 'added' ? basename(path) : [])));
  const cut = all.filter(
    ({ path, added, removed }) =>
      (removed > added || deleted.has(path)) && !isSpokenOf(path) && !arrived.has(basename(path)),
  );
  const files = cut.filter(({ path }) => deleted.has(path)).length;
  const lines = cut.reduce((sum, { added, removed }) => sum + removed - added, 0);
  // What one file loses and another gains has been moved or rewritten.
  const gained = all.reduce((sum, { added, removed }) => sum + Math.max(0, added - removed), 0);
  if ((files < MANY_FILES && lines < MANY_LINES) || gained * 2 > lines) return [];
  const values = {
    amount: `${count(lines, 'line')} and ${count(files, 'file')}`,
    files: listSome(cut.map(({ path }) => path)),
  };
  return [doubt('doubt.sweeping', values, cut.slice(0, 200))];
};
