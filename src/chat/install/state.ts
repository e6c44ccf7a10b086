import { Refusal } from '../../system/errors.ts';
import { readIfPresent } from '../../system/files.ts';
import { listSome } from '../../system/text.ts';
import { CLIENTS, type Client, isFound } from './clients.ts';
import { gitHookParts } from './git-hooks.ts';
import type { Part, PartKind } from './parts.ts';
import { isAsWritten, readRecord, readText } from './record.ts';
import { globalScope, launcherFile, launcherScript, projectScope, type Scope } from './scope.ts';

/** `unsupported`: install has nothing of this kind for the client. */
type Presence = 'project' | 'global' | 'missing' | 'unsupported';

interface Problem {
  problem: string;
  fix: string;
}

export interface InstalledState {
  /** `found`: the client seems to be on this machine. */
  clients: { name: string; title: string; found: boolean; hooks: Presence; skills: Presence; mcp: Presence }[];
  gitHooks: boolean;
  /** What is stale or broken. What was never installed is no problem. */
  problems: Problem[];
}

function conditionOf(scope: Scope, part: Part): 'present' | 'stale' | 'missing' {
  const text = readText(part.path);
  if (part.add(text) === text) return 'present';
  if (part.remove(text, []) === text) return 'missing';
  return part.whole && !isAsWritten(scope, readRecord(scope), part, text) ? 'present' : 'stale';
}

/** Whether the parts are there. `expected` says that install put them there. */
function inspect(scope: Scope, parts: Part[], flag: string, expected: boolean, problems: Problem[]): boolean {
  const fix = `goal-loop install ${flag}${scope.global ? ' --global' : ''}`;
  try {
    const conditions = parts.map((part) => conditionOf(scope, part));
    const paths = (wanted: string): string =>
      listSome(parts.flatMap(({ path }, at) => (conditions[at] === wanted ? path : [])));
    if (paths('stale')) problems.push({ problem: `Out of date or changed: ${paths('stale')}.`, fix });
    if (expected && paths('missing')) problems.push({ problem: `No longer installed in ${paths('missing')}.`, fix });
    return parts.length > 0 && !conditions.includes('missing');
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    if (expected && !problems.some(({ problem }) => problem === error.message))
      problems.push({ problem: error.message, fix });
    return false;
  }
}

function clientState(client: Client, scopes: Scope[], problems: Problem[]): InstalledState['clients'][number] {
  const { name, title } = client;
  const all = scopes.map((scope) => ({
    scope,
    parts: client.parts(scope),
    expected: readRecord(scope).clients.includes(name),
  }));
  const presence = (kind: PartKind): Presence => {
    if (!all[0]?.parts.some((part) => part.kind === kind)) return 'unsupported';
    const [first] = all.filter(({ scope, parts, expected }) =>
      // Clients share a skills folder, so only one that was installed reports on it.
      inspect(
        scope,
        parts.filter((part) => part.kind === kind),
        `--agent ${name}`,
        expected,
        expected || kind !== 'skills' ? problems : [],
      ),
    );
    return first ? (first.scope.global ? 'global' : 'project') : 'missing';
  };
  return {
    name,
    title,
    found: isFound(client),
    hooks: presence('hooks'),
    skills: presence('skills'),
    mcp: presence('mcp'),
  };
}

/** What `install` has put in place for the project around a folder, and in the person's home. Changes nothing. */
export async function installedState(root: string): Promise<InstalledState> {
  const project = projectScope(root);
  const scopes = [project, globalScope()];
  const problems: Problem[] = [];
  const clients = CLIENTS.map((client) => clientState(client, scopes, problems));
  const gitHooks = inspect(project, await gitHookParts(project), '--git-hooks', readRecord(project).gitHooks, problems);
  for (const scope of scopes) {
    const { clients: names, gitHooks: hooked } = readRecord(scope);
    if ((names.length > 0 || hooked) && readIfPresent(launcherFile(scope)) !== launcherScript())
      problems.push({
        problem: `Where goal-loop is not on PATH, the hooks start ${launcherFile(scope)}, which does not lead to this goal-loop.`,
        fix: `goal-loop install ${names.length > 0 ? `--agent ${names.join(',')}` : '--git-hooks'}${scope.global ? ' --global' : ''}`,
      });
  }
  return { clients, gitHooks, problems };
}
