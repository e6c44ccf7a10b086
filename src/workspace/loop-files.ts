import { fstatSync, lstatSync } from 'node:fs';
import { join, relative } from 'node:path';
import { HOME_FOLDER } from '../state/paths.ts';
import { ifPresent } from '../system/files.ts';
import { coveredBy } from './file-stamps.ts';

/** The loop's own files, which are nobody's step and need no backup. */
export function loopFiles(root: string, anchor: string): (path: string) => boolean {
  return coveredBy([`${HOME_FOLDER}/`, `${relative(root, anchor)}/`]);
}

const LITTER = /(^|\/)(STOP|nohup\.out|\.DS_Store|4913|\.#[^/]*|[^/]*(\.sw[a-p]|~))$/;

/** Whether this process's output is redirected to the file. */
export function isOwnOutput(root: string, path: string): boolean {
  const file = ifPresent(() => lstatSync(join(root, path)));
  return [1, 2].some((fd) => {
    const output = fstatSync(fd);
    return output.isFile() && output.ino === file?.ino && output.dev === file.dev;
  });
}

/** Untracked files that come and go by themselves: STOP, an editor's swap file. */
export function isLitter(path: string): boolean {
  return LITTER.test(path);
}

/** Editors and other tools keep their state in folders such as .idea, and write it whenever they like. */
export function toolFolderOf(path: string): string | undefined {
  return /^(.*?\/)??\.(?!github\/)[^/]+\//.exec(path)?.[0];
}

export function isToolState(path: string): boolean {
  return toolFolderOf(path) !== undefined;
}
