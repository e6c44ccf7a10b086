import { delimiter, isAbsolute, join, relative } from 'node:path';
import { realPath } from '../../anchor/locate.ts';
import { isInside } from '../../anchor/paths.ts';
import type { Sandbox } from '../../sandbox/rules.ts';
import { runInside } from '../../sandbox/run.ts';
import { statIfPresent } from '../../system/files.ts';
import { packagesIn } from './undeclared.ts';

/* Checks in one working tree must not load the code of another. */

const SEARCH_PATH = /PATH$|^(VIRTUAL_ENV|PERL5LIB|RUBYLIB|GOWORK)$/;
const PYTHON_PROJECT = ['pyproject.toml', 'setup.py', 'setup.cfg', 'Pipfile'];
/** These keep a project's environment outside it, under a name made from its path. */
const PYTHON_MANAGER = /\b(poetry|pipenv|pdm) run\b/;
const PROBE_MS = 30_000;
/** Prints the environment's folder, then each folder that it imports from, those of editable installs included. */
const PROBE = `import os, sys
finders = [m for n, m in list(sys.modules.items()) if n.startswith("__editable__")]
mapped = [os.path.dirname(p) for m in finders for p in getattr(m, "MAPPING", {}).values()]
print("\\n".join([sys.prefix] + sys.path + mapped))`;

export interface Redirect {
  from: string[];
  to: string;
  dir: string;
  /** The checks, and the tree in which they are known to run. */
  commands: string[];
  home: string;
  sandbox?: Sandbox | undefined;
}

/** The same place in the other tree, if that has it. */
function moved(path: string, { from, to }: Redirect): string | undefined {
  const root = isAbsolute(path) ? from.find((each) => isInside(each, realPath(path))) : undefined;
  const there = root && join(to, relative(root, realPath(path)));
  return there && statIfPresent(there) && isInside(to, realPath(there)) ? there : undefined;
}

async function pythonEnv(redirect: Redirect, env: NodeJS.ProcessEnv): Promise<NodeJS.ProcessEnv> {
  const cwd = join(redirect.home, redirect.dir);
  if (!PYTHON_PROJECT.some((name) => statIfPresent(join(cwd, name)))) return {};
  const manager = PYTHON_MANAGER.exec(redirect.commands.join('\n'))?.[1];
  const own = join(cwd, '.venv/bin/python');
  const [file = '', ...args] = manager ? [manager, 'run', 'python'] : [statIfPresent(own) ? own : 'python3'];
  const { stdout, exitCode } = await runInside(redirect.sandbox, file, [...args, '-E', '-c', PROBE], {
    cwd,
    timeoutMs: PROBE_MS,
  });
  const [prefix = '', ...folders] = exitCode === 0 ? stdout.trim().split('\n') : [];
  const sources = folders
    .filter((folder) => !isInside(prefix, folder))
    .flatMap((folder) => moved(folder, redirect) ?? []);
  return {
    ...(manager && prefix && { VIRTUAL_ENV: moved(prefix, redirect) ?? prefix }),
    ...(sources.length > 0 && { PYTHONPATH: [...new Set(sources), env.PYTHONPATH].filter(Boolean).join(delimiter) }),
  };
}

/** The variables to change, so that search paths and Python's editable installs lead into the other tree. */
export async function redirectedEnv(redirect: Redirect, given: NodeJS.ProcessEnv): Promise<NodeJS.ProcessEnv> {
  const env = { ...process.env, ...given };
  const changed: NodeJS.ProcessEnv = {};
  for (const [name, value = ''] of Object.entries(env)) {
    const paths = SEARCH_PATH.test(name)
      ? value
          .split(delimiter)
          .map((path) => moved(path, redirect) ?? path)
          .join(delimiter)
      : value;
    if (paths !== value) changed[name] = paths;
  }
  return { ...changed, ...(await pythonEnv(redirect, { ...env, ...changed })) };
}

/** The packages in a worktree's node_modules that are links to the checkout's own code. */
export function linksToCheckout(worktree: string, dir: string, checkout: string): string[] {
  return [...new Set(['node_modules', join(dir, 'node_modules')])]
    .flatMap((folder) => packagesIn(join(worktree, folder)).map((name) => join(folder, name)))
    .filter((path) => {
      const real = realPath(join(worktree, path));
      const way = relative(checkout, real);
      return isInside(checkout, real) && !way.includes('node_modules') && statIfPresent(join(worktree, way));
    });
}
