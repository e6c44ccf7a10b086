import { accessSync, constants } from 'node:fs';
import { delimiter, dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { statIfPresent } from './files.ts';

let root: string | undefined;

/** A path inside the installed package, whether this code runs from the bundle or from the source. */
export function packagePath(...parts: string[]): string {
  if (!root) {
    root = dirname(fileURLToPath(import.meta.url));
    while (!statIfPresent(join(root, 'templates')) && dirname(root) !== root) root = dirname(root);
  }
  return join(root, ...parts);
}

/** The program and first argument that start this very goal-loop. */
export function selfCommand(): [string, string] {
  return [process.execPath, packagePath('dist', 'goal-loop.js')];
}

/** Where a shell would find the program, or undefined. */
export function findProgram(name: string, cwd = process.cwd(), path = process.env.PATH ?? ''): string | undefined {
  const folders = name.includes('/') ? [cwd] : path.split(delimiter).filter(Boolean);
  return folders.map((folder) => resolve(cwd, folder, name)).find(isExecutable);
}

export function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statIfPresent(path)?.isFile() ?? false;
  } catch {
    return false;
  }
}
