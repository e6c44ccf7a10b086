import { join, relative } from 'node:path';
import { type CheckContext, runCommand } from '../../checks/command.ts';
import { InfraError, Interrupted } from '../../system/errors.ts';
import { statIfPresent } from '../../system/files.ts';
import { findProgram } from '../../system/installation.ts';
import { clipStart, codeSpan, oneLine } from '../../system/text.ts';
import type { Manager } from './ecosystems.ts';
import type { PackageSet } from './sets.ts';

/** A package registry cannot be reached. No step is to blame. */
export class RegistryOutage extends InfraError {}

const INSTALL_MS = 30 * 60_000;

/** How package managers say that the network or the server failed, and not that a package is missing. */
const UNREACHABLE =
  /\b(ECONN(REFUSED|RESET)|ENOTFOUND|EAI_AGAIN|ETIMEDOUT|E(HOST|NET)UNREACH|E(429|5\d\d)|ERR_PNPM_(META_FETCH_FAIL|FETCH_(429|5\d\d))|NewConnectionError)\b|connection ?(refused|reset|timed out|error)|(could ?n.t|could not|failed to|unable to) (resolve (host|proxy)|connect)|failure in name resolution|name or service not known|no such host|network is unreachable|dns error|(read|request|operation) timed out|i\/o timeout|too many (requests|5\d\d)|service unavailable|bad gateway|gateway time-?out|internal server error|trouble with your network|could not (fetch specs|reach host)|all attempts to connect/i;

/** The manager whose lock file the set has. With none, or where that one is not installed, one that needs no lock file. */
export function managerOf({ ecosystem, dir }: PackageSet, { root, env }: CheckContext): Manager | undefined {
  const usable = ecosystem.managers.filter(({ program }) => findProgram(program, root, env.PATH ?? process.env.PATH));
  return (
    usable.find(({ locks }) => locks.some((name) => statIfPresent(join(root, dir, name)))) ??
    usable.find(({ locks }) => locks.length === 0)
  );
}

/** Runs a command that fetches packages. Returns what is wrong with the project's files, where it fails for those. */
async function runInstall(command: string, context: CheckContext): Promise<string | undefined> {
  const blocked: string[] = [];
  const sandbox = context.sandbox?.();
  const { passed, ending, output } = await runCommand(command, {
    ...context,
    timeoutMs: INSTALL_MS,
    sandbox: () => sandbox && { ...sandbox, onBlocked: (message) => blocked.push(message) },
  });
  if (ending === 'aborted') throw new Interrupted();
  if (passed) return undefined;
  const name = codeSpan(oneLine(command));
  if (blocked.length > 0) throw new InfraError(`${name} failed. ${blocked.join(' ')}`);
  const cause = output.split('\n').findLast((line) => UNREACHABLE.test(line));
  if (cause || ending === 'timeout')
    throw new RegistryOutage(`${name} cannot reach its registry (${oneLine(cause ?? 'it timed out', 300)}).`);
  return `${name} failed:\n${clipStart(output.trim(), 3000)}`;
}

/** `earlier` are the parts that the packages which are there now were installed for. */
export async function installSet(
  set: PackageSet,
  manager: Manager,
  earlier: PackageSet['parts'],
  context: CheckContext & { onCheck?: ((words: string) => void) | undefined },
): Promise<string | undefined> {
  const cwd = join(context.root, set.dir);
  const command = manager.install({
    has: (name) => statIfPresent(join(cwd, name)) !== undefined,
    changed: Object.keys(set.parts).flatMap((path) =>
      set.parts[path] === earlier[path] ? [] : relative(set.dir, path),
    ),
  });
  if (!command) return undefined;
  context.onCheck?.(command);
  const problem = await runInstall(command, { ...context, cwd });
  return manager.onlyFetches ? undefined : problem;
}
