import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type CheckContext, runCommand } from '../../checks/command.ts';
import { InfraError, Interrupted } from '../../system/errors.ts';
import { readIfPresent, statIfPresent } from '../../system/files.ts';
import { findProgram } from '../../system/installation.ts';
import { maskValues } from '../../system/secrets.ts';
import { clipStart, codeSpan, oneLine } from '../../system/text.ts';
import { type Manager, parseManifest } from './ecosystems.ts';
import { blocksBehind, outageIn, RegistryOutage } from './failures.ts';
import type { PythonNeeds } from './requirements.ts';
import { isLock, type PackageSet } from './sets.ts';

export type PackageContext = CheckContext & { onCheck?: ((words: string) => void) | undefined };

const INSTALL_MS = 30 * 60_000;
const NO_PYTHON: PythonNeeds = { extras: [], groups: [], pipInstalls: [], hasPip: false };

/** A lock file that git ignores is the person's own, and no step could bring it up to date. */
export const hasLockOf = ({ locks }: Manager, { dir, parts }: PackageSet): boolean =>
  locks.some((name) => Object.hasOwn(parts, join(dir, name)));

/** The managers that fit a set, the likeliest first. `root` is a tree that may also have the signs of an install. */
export function managersOf(set: PackageSet, root: string): Manager[] {
  const folder = join(root, set.dir);
  const { packageManager } = parseManifest(readIfPresent(join(folder, 'package.json'))) ?? {};
  const isNamed = ({ program }: Manager): boolean =>
    String(packageManager).startsWith(`${program}@`) ||
    new RegExp(`^\\[tool\\.${program}\\b`, 'm').test(set.parts[join(set.dir, 'pyproject.toml')] ?? '');
  const hasAny = (names: string[] = []): boolean => names.some((name) => statIfPresent(join(folder, name)));
  // A lock file in the commit outweighs all the rest, which decides between two of them, or where there is none.
  const weight = (manager: Manager): number =>
    (hasLockOf(manager, set) ? 8 : 0) +
    (isNamed(manager) ? 4 : 0) +
    (hasAny(manager.signs) ? 2 : 0) +
    (hasAny(manager.locks) ? 1 : 0);
  return set.ecosystem.managers
    .filter((manager) => !manager.needsSign || weight(manager) > 0)
    .sort((a, b) => weight(b) - weight(a));
}

export function isAvailable({ program }: Manager, set: PackageSet, { root, env }: CheckContext): boolean {
  return findProgram(program, join(root, set.dir), env.PATH ?? process.env.PATH) !== undefined;
}

/** Runs the command with the sandbox's refusals, and with what pip tells only its log: that an index did not answer. */
async function runFetching(
  command: string,
  context: CheckContext,
): Promise<{ passed: boolean; timedOut: boolean; output: string; blocked: string[] }> {
  const blocked: string[] = [];
  const sandbox = context.sandbox?.();
  const logs = mkdtempSync(join(tmpdir(), 'goal-loop-install-'));
  try {
    const { passed, ending, output } = await runCommand(command, {
      ...context,
      // Composer breaks its errors at the terminal's edge, in the middle of a word.
      env: { ...context.env, PIP_LOG: join(logs, 'pip'), COLUMNS: '500' },
      timeoutMs: INSTALL_MS,
      sandbox: () => sandbox && { ...sandbox, onBlocked: (message) => blocked.push(message) },
    });
    if (ending === 'aborted') throw new Interrupted();
    const unanswered = readIfPresent(join(logs, 'pip'))?.match(/Could not fetch URL .*/g) ?? [];
    const whole = [output.trim(), ...unanswered.map((line) => maskValues(line))].join('\n');
    return { passed, timedOut: ending === 'timeout', output: whole, blocked };
  } finally {
    rmSync(logs, { recursive: true, force: true });
  }
}

const manifestsOf = ({ parts }: PackageSet): string =>
  Object.entries(parts)
    .flatMap(([path, text]) => (isLock(path) ? [] : text))
    .join('\n');

export interface Install {
  set: PackageSet;
  manager: Manager;
  /** What the checkout declares. */
  earlier: PackageSet | undefined;
  python?: PythonNeeds;
}

/** Returns what is wrong with the project's files, where the install fails for those. Throws where it fails for another reason. */
export async function runInstall(
  { set, manager, earlier, python = NO_PYTHON }: Install,
  context: PackageContext,
): Promise<string | undefined> {
  const cwd = join(context.root, set.dir);
  const read = (name: string): string | undefined => readIfPresent(join(cwd, name));
  const isLocked = hasLockOf(manager, set);
  const command = manager.install({ isLocked, read, python });
  if (!command) return undefined;
  const name = `The install with ${codeSpan(manager.program === 'python3' ? 'pip' : manager.program)}${set.dir === '.' ? '' : ` in ${set.dir}`}`;
  const locked = (): string | undefined => manager.lockedIn?.(read);
  const lockedBefore = locked();
  context.onCheck?.(command);
  const { passed, timedOut, output, blocked } = await runFetching(command, { ...context, cwd });
  if (passed && isLocked && locked() !== lockedBefore)
    return `${name} had to change ${manager.locks[0]}, which does not fit the declared dependencies.`;
  if (passed) return undefined;
  const blocks = blocksBehind(output, blocked);
  if (blocks.length > 0) throw new InfraError(`${name} failed. ${blocks.join(' ')}`);
  const cause = outageIn(output, { now: manifestsOf(set), earlier: earlier && manifestsOf(earlier) });
  if (cause || timedOut)
    throw new RegistryOutage(`${name} cannot reach its registry (${oneLine(cause ?? 'it timed out', 300)}).`);
  return manager.onlyFetches ? undefined : `${name} failed.\n$ ${oneLine(command, 300)}\n${clipStart(output, 3000)}`;
}
