import { mkdirSync } from 'node:fs';
import { join, relative } from 'node:path';
import { type CheckContext, runCommand } from '../../checks/command.ts';
import { isInside } from '../../state/paths.ts';
import { InfraError, Interrupted } from '../../system/errors.ts';
import { readIfPresent, statIfPresent, writeAtomic } from '../../system/files.ts';
import { findProgram } from '../../system/installation.ts';
import { oneLine, shellWord } from '../../system/text.ts';
import { alsoOpening } from '../sandbox/rules.ts';
import type { Manager } from './ecosystems.ts';
import { type Install, type PackageContext, runInstall } from './install.ts';
import { type PythonInUse, venvBeside } from './python.ts';
import { declaredPackages, droppedPackages, pythonNeeds, usualPackages } from './requirements.ts';
import type { PackageSet } from './sets.ts';
import { activating, editableProject, isVenv, packagesIn, removeDropped, sitePackagesOf } from './venv.ts';

/** Returns what went wrong. */
async function makeVenv(venv: string, flags: string, context: CheckContext): Promise<string | undefined> {
  mkdirSync(venv, { recursive: true });
  const sandbox = (): ReturnType<typeof alsoOpening> => alsoOpening(context.sandbox?.(), { write: [venv] });
  const command = `python3 -I -m venv ${flags} ${shellWord(venv)}`;
  const { passed, ending, output } = await runCommand(command, { ...context, sandbox, timeoutMs: 300_000 });
  if (ending === 'aborted') throw new Interrupted();
  return passed ? undefined : oneLine(output, 400);
}

/** Where the person uses no venv: one that sees their packages, and takes all that is installed in the workspace. */
async function layVenvOverSystem(context: CheckContext): Promise<void> {
  const venv = venvBeside(context.root);
  if (await makeVenv(venv, '--system-site-packages --without-pip', context)) return;
  for (const name of ['pip', 'pip3'])
    writeAtomic(join(venv, 'bin', name), `#!/bin/sh\nexec ${shellWord(join(venv, 'bin/python'))} -m pip "$@"\n`, 0o755);
}

async function makeProjectVenv(venv: string, context: CheckContext): Promise<void> {
  const problem = await makeVenv(venv, '', context);
  if (problem)
    throw new InfraError(`Python cannot make a venv (${problem}). Install its venv module, such as python3-venv.`);
}

function systemHasPackages(set: PackageSet, { systemPath }: PythonInUse): boolean {
  const installed = packagesIn(systemPath);
  return usualPackages(set).every((name) => installed.has(name));
}

/** Whether the venv has pip. One that lacks it gets it, unless uv is there to do the work. */
async function providePip(context: CheckContext): Promise<boolean> {
  const passes = async (command: string): Promise<boolean> =>
    (await runCommand(command, { ...context, timeoutMs: 300_000 })).passed;
  if (await passes('python -m pip --version')) return true;
  if (findProgram('uv', context.cwd, context.env.PATH)) return false;
  if (await passes('python -m ensurepip')) return true;
  if (context.signal?.aborted) throw new Interrupted();
  throw new InfraError('Python has no pip to install the dependencies with. Install it, such as with python3-pip.');
}

interface PythonScene {
  /** What the checkout declares. */
  earlier: PackageSet | undefined;
  /** The workspace's copies of the person's venvs. */
  copied: string[];
  /** Absent for a project beside the one that the checks are about. */
  python: PythonInUse | undefined;
  /** The loop's. Absent on a machine that does not have the checkout. */
  commands: string[] | undefined;
}

/** Where an install goes. With no venv, uv or Poetry makes one in the project. */
interface Target {
  venv?: string;
  /** Whether it starts with the packages that the person has, and with which of the system's folders in sight. */
  isPersons?: boolean;
  systemPath?: string[];
}

/** Makes the venvs that are missing. There are none to install into where the person's Python has all that is declared. */
async function targetsFor(
  set: PackageSet,
  manager: Manager,
  { earlier, copied, python, commands }: PythonScene,
  context: CheckContext,
): Promise<Target[]> {
  const beside = venvBeside(context.root);
  const usual = join(context.root, set.dir, '.venv');
  const named = python?.namedVenv && join(context.root, python.namedVenv);
  if (copied.length > 0) {
    // Further ones in the project are for other versions of Python, or for tools.
    const inProject = [named, usual, ...copied].find((venv) => venv !== beside && copied.includes(venv ?? ''));
    return copied.filter((venv) => venv === inProject || venv === beside).map((venv) => ({ venv, isPersons: true }));
  }
  const isPip = manager.program === 'python3';
  const runsThroughManager = !isPip && (commands?.some((command) => command.includes(manager.program)) ?? true);
  const hasAll = python !== undefined && systemHasPackages(earlier ?? set, python);
  if (python && !named && !runsThroughManager && (isPip || hasAll)) {
    await layVenvOverSystem(context);
    if (hasAll && earlier?.fingerprint === set.fingerprint) return [];
    if (!isVenv(beside)) await makeProjectVenv(beside, context);
    return [{ venv: beside, isPersons: hasAll, systemPath: python.systemPath }];
  }
  if (!isPip && (!named || named === usual)) return [{}];
  await makeProjectVenv(named || usual, context);
  return [{ venv: named || usual }];
}

async function installInto(
  { venv, isPersons, systemPath = [] }: Target,
  { set, manager, earlier }: Install,
  given: PackageContext,
): Promise<string | undefined> {
  const project = join(given.root, set.dir);
  const env = {
    ...given.env,
    ...(venv
      ? { ...activating(venv, given.env.PATH ?? process.env.PATH), UV_PROJECT_ENVIRONMENT: venv }
      : { POETRY_VIRTUALENVS_CREATE: 'true', POETRY_VIRTUALENVS_IN_PROJECT: 'true' }),
    // It would hard-link files that the person's packages are linked to as well.
    UV_LINK_MODE: process.platform === 'linux' ? 'copy' : 'clone',
  };
  const context = { ...given, env };
  const packages = packagesIn([...systemPath, ...(venv ? sitePackagesOf(venv) : [])]);
  const editable = [...packages.values()]
    .flatMap((info) => editableProject(info) ?? [])
    .filter((folder) => isInside(project, folder) && statIfPresent(folder))
    .map((folder) => relative(project, folder) || '.');
  const persons = isPersons && earlier ? { set: earlier, installed: new Set(packages.keys()), editable } : undefined;
  const python = pythonNeeds(set, persons, {
    isPackage: /^\[build-system\]/m.test(readIfPresent(join(project, 'pyproject.toml')) ?? ''),
    hasPip: manager.program === 'python3' && (await providePip(context)),
  });
  if (venv && persons) removeDropped(venv, droppedPackages(persons.set, set), declaredPackages(set));
  return runInstall({ set, manager, earlier, python }, context);
}

/** The person's Python never gets a step's packages. Returns what is wrong with the project's files. */
export async function installPython(
  set: PackageSet,
  manager: Manager,
  scene: PythonScene,
  context: PackageContext,
): Promise<string | undefined> {
  for (const target of await targetsFor(set, manager, scene, context)) {
    const problem = await installInto(target, { set, manager, earlier: scene.earlier }, context);
    if (problem) return problem;
  }
  return undefined;
}
