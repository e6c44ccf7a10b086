import { delimiter, isAbsolute, join, relative } from 'node:path';
import { realPath } from '../../anchor/locate.ts';
import { isInside } from '../../anchor/paths.ts';
import type { CheckContext } from '../../checks/command.ts';
import { runInside } from '../../sandbox/run.ts';
import { statIfPresent } from '../../system/files.ts';

const ASK_MS = 30_000;

export const isVenv = (folder: string): boolean => statIfPresent(join(folder, 'pyvenv.cfg')) !== undefined;

/** The venv that the person uses for a project, where it lies outside their checkout. Poetry keeps one in its cache. */
export async function venvOutside(checkout: string, dir: string, context: CheckContext): Promise<string | undefined> {
  const project = join(checkout, dir);
  const active = process.env.VIRTUAL_ENV;
  const askPoetry = async (): Promise<string> => {
    if (!statIfPresent(join(project, 'poetry.lock'))) return '';
    const options = { cwd: context.cwd, timeoutMs: ASK_MS };
    return (
      await runInside(context.sandbox?.(), 'poetry', ['-C', project, 'env', 'info', '--path'], options)
    ).stdout.trim();
  };
  const venv = active || (await askPoetry());
  return isAbsolute(venv) && isVenv(venv) && !isInside(checkout, realPath(venv)) ? venv : undefined;
}

/** What `activate` would set. */
export function activating(venv: string, path: string | undefined): NodeJS.ProcessEnv {
  const bin = join(venv, 'bin');
  return { VIRTUAL_ENV: venv, PATH: path?.split(delimiter).includes(bin) ? path : `${bin}${delimiter}${path ?? ''}` };
}

/** Prints each folder that Python imports from, those of editable installs included. */
const PROBE = `import os, sys
finders = [m for n, m in list(sys.modules.items()) if n.startswith("__editable__")]
mapped = [os.path.dirname(p) for m in finders for p in getattr(m, "MAPPING", {}).values()]
print("\\n".join(sys.path + mapped))`;

/**
 * A Python that is no venv, such as conda's or a container's, is not copied, and may have the checkout installed as
 * editable. Returns the folders of the workspace that must come first in its place.
 */
export async function editableFolders(checkout: string, context: CheckContext): Promise<string[]> {
  const { root, cwd } = context;
  const { stdout } = await runInside(context.sandbox?.(), 'python3', ['-E', '-c', PROBE], { cwd, timeoutMs: ASK_MS });
  const folders = stdout
    .split('\n')
    .filter((folder) => isAbsolute(folder) && isInside(checkout, realPath(folder)) && !/\/lib\/python\d/.test(folder))
    .map((folder) => join(root, relative(checkout, realPath(folder))));
  return [...new Set(folders)].filter(statIfPresent);
}
