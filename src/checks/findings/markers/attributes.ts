import { existsSync, readFileSync } from 'node:fs';
import { posix } from 'node:path';
import { git } from '../../../system/git.ts';
import { findRepository } from '../../../system/repository.ts';

const ATTRIBUTES = ['linguist-generated', 'linguist-vendored'];

function namesAnAttribute(file: string): boolean {
  if (!existsSync(file)) return false;
  try {
    const text = readFileSync(file, 'latin1');
    return ATTRIBUTES.some((name) => text.includes(name));
  } catch {
    return false;
  }
}

function attributeFiles(root: string, paths: string[]): string[] {
  const folders = new Set<string>();
  for (const path of paths) {
    for (let folder = posix.dirname(path); !folders.has(folder); folder = posix.dirname(folder)) folders.add(folder);
  }
  const repository = findRepository(root);
  const local = repository ? [`${repository.commonDir}/info/attributes`] : [];
  return [...local, ...[...folders].map((folder) => `${root}/${folder}/.gitattributes`)];
}

/** Drops the files that git's attributes call generated or vendored. Git is asked only where a file names those. */
export async function withoutMarkedFiles(root: string, paths: string[]): Promise<string[]> {
  if (paths.length === 0 || !attributeFiles(root, paths).some(namesAnAttribute)) return paths;
  const answer = await git(root, ['check-attr', '-z', '--stdin', ...ATTRIBUTES], { input: paths.join('\0') });
  const marked = new Set<string | undefined>();
  for (const [, path, value] of answer.matchAll(/([^\0]*)\0[^\0]*\0([^\0]*)\0/g)) {
    if (value === 'set' || value === 'true') marked.add(path);
  }
  return paths.filter((path) => !marked.has(path));
}
