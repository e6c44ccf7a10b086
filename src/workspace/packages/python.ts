import { homedir } from 'node:os';
import { delimiter, dirname, isAbsolute, join, relative, resolve } from 'node:path';
import { type CheckContext, runCommand } from '../../checks/command.ts';
import { realPath } from '../../state/locate.ts';
import { isInside } from '../../state/paths.ts';
import { Interrupted } from '../../system/errors.ts';
import { statIfPresent } from '../../system/files.ts';
import { parseJson, shellWord } from '../../system/text.ts';
import type { Survey } from '../copy/survey.ts';
import type { PackageSet } from './sets.ts';
import { activating, isVenv, sitePackagesOf } from './venv.ts';

/** The Python that the project's commands run with in the checkout. Plain JSON. */
export interface PythonInUse {
  /** Their venv, where it lies outside the checkout. It is copied to beside the workspace. */
  outsideVenv?: string | undefined;
  /** Whether `python3` is that venv's, or Poetry takes it. Otherwise commands name it. */
  isActive?: boolean | undefined;
  /** A venv in the project that a command names, from the top. It may not be there yet. */
  namedVenv?: string | undefined;
  /** The folders that `python3` imports from, where it is no venv: the system's, conda's or a container's. */
  systemPath: string[];
  /** The folders of the workspace that must come first, since that Python has the checkout's as editable installs. */
  editable: string[];
}

/** A venv that does not lie in the project goes here, where the project's linters do not come upon it. */
export const venvBeside = (root: string): string => join(dirname(root), '.venv');

/** It first drops the current folder, so that no module of the project's is run. */
const PROBE = `import sys
sys.path = [folder for folder in sys.path if folder]
import json, os
finders = [m for n, m in list(sys.modules.items()) if n.startswith("__editable__")]
mapped = [os.path.dirname(p) for m in finders for p in getattr(m, "MAPPING", {}).values()]
print(json.dumps({"prefix": sys.prefix, "path": sys.path + mapped}))`;

async function ask(command: string, context: CheckContext): Promise<string> {
  const { stdout, ending } = await runCommand(command, { ...context, timeoutMs: 60_000 });
  if (ending === 'aborted') throw new Interrupted();
  return stdout.trim().split('\n').at(-1) ?? '';
}

/** `dir` is where the commands run. */
export async function findPython(
  survey: Survey | undefined,
  set: PackageSet,
  dir: string,
  context: CheckContext,
): Promise<PythonInUse> {
  const probe = parseJson(await ask(`python3 -E -c ${shellWord(PROBE)}`, context));
  const { prefix = '', path = [] } = (probe ?? {}) as { prefix?: string; path?: string[] };
  const systemPath = isVenv(prefix) ? [] : path.filter(isAbsolute);
  if (!survey) return { systemPath, editable: [] };
  const { checkout, commands } = survey;
  const project = join(checkout, set.dir);
  const usesPoetry =
    statIfPresent(join(project, 'poetry.lock')) || commands.some((text) => /\bpoetry run\b/.test(text));
  const poetrys = usesPoetry ? await ask(`poetry -C ${shellWord(project)} env info --path`, context) : '';
  const foldersBefore = (pattern: RegExp): string[] =>
    commands
      .flatMap((command) => command.match(pattern) ?? [])
      .map((folder) => resolve(checkout, dir, folder.replace(/^(~|\$HOME|\$\{HOME\})/, homedir())));
  // Outside the project, a venv of which a command uses some other program may be that tool's own.
  const named = foldersBefore(/[^\s'"=;&|(]+(?=\/bin\/(python|pytest|activate))/g);
  const active = [poetrys, process.env.VIRTUAL_ENV ?? '', prefix];
  const isOutsideVenv = (folder: string): boolean =>
    isAbsolute(folder) && isVenv(folder) && !isInside(checkout, join(realPath(dirname(folder)), 'x'));
  const outsideVenv = [...named, process.env.UV_PROJECT_ENVIRONMENT ?? '', ...active].find(isOutsideVenv);
  const namedVenv = [...named, ...foldersBefore(/[^\s'"=;&|(]+(?=\/bin\/)/g)].find(
    (folder) =>
      isInside(checkout, folder) &&
      /env/.test(relative(checkout, folder)) &&
      (isVenv(folder) || !statIfPresent(folder)),
  );
  return {
    outsideVenv,
    isActive: outsideVenv !== undefined && active.includes(outsideVenv),
    namedVenv: namedVenv && relative(checkout, namedVenv),
    systemPath,
    editable: [...new Set(systemPath.map((folder) => realPath(folder)))]
      .filter((folder) => isInside(checkout, folder) && !/\/lib\/python\d/.test(folder))
      .map((folder) => join(context.root, relative(checkout, folder)))
      .filter(statIfPresent),
  };
}

/** So that Python finds the workspace's packages and code, and not the person's. */
export function pythonVariables(
  root: string,
  python: PythonInUse | undefined,
  env: NodeJS.ProcessEnv,
): NodeJS.ProcessEnv {
  const venv = venvBeside(root);
  const isLayer = isVenv(venv) && !python?.outsideVenv;
  // A tool of the system's, such as its pytest, does not look into a venv.
  const first = [...(python?.editable ?? []), ...(isLayer ? sitePackagesOf(venv) : [])];
  return {
    ...((isLayer || (python?.isActive && isVenv(venv))) && activating(venv, env.PATH)),
    ...(first.length > 0 && { PYTHONPATH: [...first, env.PYTHONPATH].filter(Boolean).join(delimiter) }),
  };
}
