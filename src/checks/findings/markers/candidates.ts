import { type Dirent, readdirSync } from 'node:fs';
import { join, posix } from 'node:path';
import { git, splitNul, tryGit } from '../../../system/git.ts';
import { isForeignFolder } from './own-files.ts';

export interface MarkerPlace {
  root: string;
  /** From the root. Only files below it are read. */
  dir: string;
  /** Absolute. */
  anchor: string;
  inGit: boolean;
}

function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}

function walk(root: string, folder: string): string[] {
  return entriesOf(join(root, folder)).flatMap((entry) => {
    const path = posix.join(folder, entry.name);
    if (entry.isDirectory()) return isForeignFolder(entry.name) ? [] : walk(root, path);
    return entry.isFile() ? path : [];
  });
}

/** A word's bytes in UTF-8 and UTF-16. Without its last zero, little-endian ASCII matches big-endian too. */
function bytePatterns(word: string): string[] {
  const forms = [Buffer.from(word), Buffer.from(word, 'utf16le')];
  return forms.map((bytes) =>
    bytes
      .toString('hex')
      .replace(/../g, '\\x$&')
      .replace(/\\x00$/, ''),
  );
}

/** The files that may hold one of the words, from the root. Git searches on all cores, so it goes first. */
export async function listCandidates({ root, dir, inGit }: MarkerPlace, words: string[]): Promise<string[]> {
  if (!inGit) return walk(root, dir);
  const below = ['--', `:(literal)${posix.normalize(dir)}`];
  const flags = ['-l', '-z', '-a', '-P', '--no-color', '--no-recurse-submodules'];
  const pattern = words.flatMap(bytePatterns).join('|');
  const search = await tryGit(root, ['grep', ...flags, '-e', pattern, ...below], { env: { LC_ALL: 'C' } });
  // A git that was built without Perl patterns can still list the files.
  return splitNul(search.exitCode <= 1 ? search.stdout : await git(root, ['ls-files', '-z', ...below]));
}
