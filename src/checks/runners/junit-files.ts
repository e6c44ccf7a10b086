import { readdirSync, type Stats, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import picomatch from 'picomatch';

/** Each report's path, with what shows that it was written again. */
export type JunitFiles = Map<string, string>;

const USUAL_FILE = /^(junit|xunit|TEST-|(test[-_.]?)?(results?|reports?|output)\b).*\.xml$|junit.*\.xml$/i;
const USUAL_FOLDERS: Record<string, string[]> = {
  target: ['surefire-reports', 'failsafe-reports', 'test-reports', 'nextest'],
  build: ['test-results', 'test-reports'],
};
const REPORT_FOLDER = /^(junit|reports?|test[-_]?(results?|reports?))$/i;
const MULTI_MODULE = /^(pom\.xml|settings\.gradle(\.kts)?)$/;

function statOf(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** The files and folders in a folder that may be missing or closed to us. */
function entriesOf(folder: string): { name: string; path: string; isFolder: boolean }[] {
  if (!statOf(folder)?.isDirectory()) return [];
  try {
    return readdirSync(folder, { withFileTypes: true })
      .filter(({ name }) => name !== 'node_modules' && name !== '.git')
      .map((entry) => ({ name: entry.name, path: join(folder, entry.name), isFolder: entry.isDirectory() }));
  } catch {
    return [];
  }
}

function filesUnder(folder: string, depth: number): string[] {
  if (depth === 0) return [];
  return entriesOf(folder).flatMap(({ path, isFolder }) => (isFolder ? filesUnder(path, depth - 1) : [path]));
}

function usualFiles(folder: string, depth: number): string[] {
  const entries = entriesOf(folder);
  const hasModules = depth > 0 && entries.some(({ name }) => MULTI_MODULE.test(name));
  return entries.flatMap(({ name, path, isFolder }) => {
    if (!isFolder) return USUAL_FILE.test(name) ? [path] : [];
    if (REPORT_FOLDER.test(name)) return filesUnder(path, 2);
    if (Object.hasOwn(USUAL_FOLDERS, name))
      return (USUAL_FOLDERS[name] ?? []).flatMap((sub) => filesUnder(join(path, sub), 2));
    return hasModules ? usualFiles(path, depth - 1) : [];
  });
}

async function matching(glob: string, cwd: string): Promise<string[]> {
  if (statOf(resolve(cwd, glob))?.isFile()) return [resolve(cwd, glob)];
  const { base, glob: pattern } = picomatch.scan(glob);
  const folder = resolve(cwd, base);
  const matches = picomatch(pattern || '**/*.xml', { dot: true });
  const depth = !pattern || pattern.includes('**') ? Number.POSITIVE_INFINITY : pattern.split('/').length;
  return filesUnder(folder, depth).filter((path) => matches(path.slice(folder.length + 1)));
}

/** The files that may be JUnit reports: those that the globs match, that the command names, or in the usual places. */
export async function findJunitFiles(command: string, cwd: string, globs: string[]): Promise<JunitFiles> {
  const named = [...command.matchAll(/"([^"]+\.xml)"|'([^']+\.xml)'|([^\s"'=<>;&|:]+\.xml)\b/g)];
  const paths = [
    ...(await Promise.all(globs.map((glob) => matching(glob, cwd)))).flat(),
    ...named.map((match) => resolve(cwd, (match[1] ?? match[2] ?? match[3] ?? '').replace(/^-[^=]*=/, ''))),
    ...usualFiles(cwd, 3).filter((path) => /\.xml$/i.test(path)),
  ];
  const files: JunitFiles = new Map();
  for (const path of paths.sort()) {
    const stats = statOf(path);
    if (stats?.isFile()) files.set(path, `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}`);
  }
  return files;
}
