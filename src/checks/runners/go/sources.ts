import { dirname, join, resolve } from 'node:path';
import { listIfPresent, readIfPresent, statIfPresent } from '../../../system/files.ts';

export interface GoPackage {
  folder: string;
  /** The file that declares each top-level test. */
  declared: Map<string, string>;
}

/** The folder of each module that `go test` can reach from `cwd`, the longest module path first. */
export function goModules(cwd: string): [string, string][] {
  const folders: string[] = [];
  for (let folder = cwd; !folders.includes(folder); folder = dirname(folder)) {
    folders.push(folder);
    const used = readIfPresent(join(folder, 'go.work'))?.matchAll(/^\s*(?:use\s+)?"?(\.[^\s"]*|\w[\w/-]*$)/gm) ?? [];
    for (const [, path = ''] of used) if (path !== '.') folders.push(`${resolve(folder, path)}/`);
  }
  return folders
    .flatMap((folder): [string, string][] => {
      const module = readIfPresent(join(folder, 'go.mod'))?.match(/^\s*module\s+"?([^\s"]+)/m)?.[1];
      return module ? [[module, folder]] : [];
    })
    .sort(([a], [b]) => b.length - a.length);
}

/** go names no files in its events, so the tests are looked up in the package's source. */
export function readGoPackage(folder: string): GoPackage {
  const declared = new Map<string, string>();
  const files = listIfPresent(folder).filter((name) => name.endsWith('_test.go'));
  for (const file of files.sort().map((name) => join(folder, name))) {
    const source = statIfPresent(file)?.isFile() ? (readIfPresent(file) ?? '') : '';
    for (const [, name = ''] of source.matchAll(/^\s*func\s+((?:Test|Example|Fuzz)[\p{L}\p{N}_]*)\s*\(/gmu)) {
      if (name !== 'TestMain' && !declared.has(name)) declared.set(name, file);
    }
  }
  return { folder, declared };
}

export function findGoPackage(importPath: string, modules: [string, string][]): GoPackage | undefined {
  const found = modules.find(([module]) => `${importPath}/`.startsWith(`${module}/`));
  return found && readGoPackage(join(found[1], importPath.slice(found[0].length)));
}
