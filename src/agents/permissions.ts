import { join, resolve } from 'node:path';
import { isPush, programCalls } from '../config/program-calls.ts';
import { realPath } from '../state/locate.ts';
import { HOME_FOLDER, isInside } from '../state/paths.ts';
import { findRepository } from '../system/repository.ts';

export const PERMISSIONS =
  'may edit the working tree, use the web and your MCP servers, and run any command but `git push`';

/** What an agent asks leave for. */
export interface Wish {
  command?: string | undefined;
  writes: string[];
}

/** The one answer to every agent that asks: yes, but for a push, and an edit of anything but the project's own files. */
export function isAllowed({ command = '', writes }: Wish, cwd: string): boolean {
  const root = findRepository(cwd)?.root ?? realPath(cwd);
  const isProjects = (path: string): boolean =>
    isInside(root, path) && !['.git', HOME_FOLDER].some((name) => isInside(join(root, name), path));
  return !programCalls(command, cwd).some(isPush) && writes.every((path) => isProjects(realPath(resolve(cwd, path))));
}
