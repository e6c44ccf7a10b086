import { dirname, join } from 'node:path';
import { type PackageFile, type Project, readPackageFile, walk } from './project.ts';

/** The top of the monorepo that the folder is in. */
function monorepoOf(project: Project): string | undefined {
  return project.folders().findLast((folder) => readPackageFile(folder)?.hasWorkspaces);
}

/**
 * The packages of a monorepo that `file` loads, each after those that it loads itself. At the top, those that any
 * package loads. A workspace has no build output, so these must be built there before any test can load them.
 */
export function localDependencies(project: Project, file: PackageFile): PackageFile[] {
  const top = monorepoOf(project);
  if (!top) return [];
  const members = [...walk(top)]
    .filter((path) => path.endsWith('/package.json'))
    .flatMap((path) => readPackageFile(join(top, dirname(path))) ?? []);
  const seen = new Set<string>();
  const loadedBy = ({ dependencies }: PackageFile): PackageFile[] =>
    dependencies.flatMap((name) => {
      // Shallow ones come first, so a copy of a manifest in build output does not count.
      const member = members.find((each) => each.name === name);
      if (!member || seen.has(name) || member.folder === file.folder) return [];
      seen.add(name);
      return [...loadedBy(member), member];
    });
  return (file.folder === top ? [file, ...members] : [file]).flatMap(loadedBy);
}
