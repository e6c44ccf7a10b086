import { renameSync } from 'node:fs';
import { join, relative } from 'node:path';
import { Refusal } from '../../system/errors.ts';
import { statIfPresent, writeAtomic } from '../../system/files.ts';
import { shortHash } from '../../system/hash.ts';
import { CLIENTS, type Client, isFound } from './clients.ts';
import { asideOf, gitHookParts, mustMoveAside, verifyHooksCanGoIn } from './git-hooks.ts';
import { excludeUntracked, notingTrackedEdits } from './git-view.ts';
import type { Part, PartKind } from './parts.ts';
import { type InstallRecord, isAsWritten, readRecord, readText, recordFile } from './record.ts';
import { launcherFile, launcherScript, type Scope } from './scope.ts';
import { missingFolders, verifyNoStepIsOpen, writeText } from './write.ts';

export interface Selection {
  /** Clients by name. With none, and no `gitHooks`, those that are found. */
  agents: string[];
  gitHooks: boolean;
}

export interface FileChange {
  path: string;
  kinds: PartKind[];
  /** `yours`: the person has edited the file, or got it elsewhere, so it was left alone. */
  action: 'created' | 'updated' | 'removed' | 'unchanged' | 'yours';
}

export interface Installed {
  clients: string[];
  files: FileChange[];
  /** Tracked files that now differ from the last commit. */
  uncommitted: string[];
  /** What the person must still do by hand. */
  trust: string[];
}

export function clientsNamed(names: string[]): Client[] {
  const unknown = names.find((name) => !CLIENTS.some((client) => client.name === name));
  if (unknown !== undefined)
    throw new Refusal(
      `There is no client named ${JSON.stringify(unknown)}. Choose from: ${CLIENTS.map(({ name }) => name).join(', ')}.`,
    );
  return CLIENTS.filter(({ name }) => names.includes(name));
}

export function byFile(parts: Part[]): [path: string, parts: [Part, ...Part[]]][] {
  const files = new Map<string, [Part, ...Part[]]>();
  for (const part of parts) files.set(part.path, [part, ...(files.get(part.path) ?? [])]);
  return [...files];
}

export function kindsOf(parts: Part[]): PartKind[] {
  return [...new Set(parts.map(({ kind }) => kind))].sort();
}

function chooseClients({ agents, gitHooks }: Selection, record: InstallRecord): Client[] {
  if (agents.length > 0 || gitHooks) return clientsNamed(agents);
  const found = CLIENTS.filter((client) => record.clients.includes(client.name) || isFound(client));
  if (found.length > 0) return found;
  throw new Refusal(`No agent client was found. Name one with --agent: ${CLIENTS.map(({ name }) => name).join(', ')}.`);
}

function planFile(
  scope: Scope,
  record: InstallRecord,
  path: string,
  parts: [Part, ...Part[]],
): FileChange & { write?(): void } {
  const [part] = parts;
  const change = { path, kinds: kindsOf(parts) };
  const before = readText(path);
  const after = parts.reduceRight((text, { add }) => add(text), before);
  if (after === before) return { ...change, action: 'unchanged' };
  if (part.whole && before && !isAsWritten(scope, record, part, before)) return { ...change, action: 'yours' };
  const created = !statIfPresent(path);
  const write = (): void => {
    const key = relative(scope.root, path);
    const spare = parts.flatMap((each) => each.emptyContainers?.(before) ?? []);
    record.files[key] = { created, spare, ...record.files[key], hash: shortHash(after) };
    record.folders.push(...missingFolders(path).map((folder) => relative(scope.root, folder)));
    if (part.kind === 'git hooks' && mustMoveAside(path)) renameSync(path, asideOf(path));
    writeText(path, after, part.executable);
  };
  return { ...change, action: created ? 'created' : 'updated', write };
}

/** Saves the record, and hides its files from git. */
export async function saveRecord(scope: Scope, record: InstallRecord): Promise<void> {
  const paths = Object.keys(record.files).map((path) => join(scope.root, path));
  await excludeUntracked(scope, [...paths, ...paths.map(asideOf).filter((path) => statIfPresent(path))]);
  writeAtomic(recordFile(scope), JSON.stringify(record));
}

/** Every file is planned before any is written, so a refusal changes nothing. */
export async function install(scope: Scope, selection: Selection): Promise<Installed> {
  const record = readRecord(scope);
  const clients = chooseClients(selection, record);
  const hooks = selection.gitHooks ? await gitHookParts(scope) : [];
  if (selection.gitHooks) verifyHooksCanGoIn(hooks);
  const parts = [...clients.flatMap((client) => client.parts(scope)), ...hooks];
  const plans = byFile(parts).map(([path, ofFile]) => planFile(scope, record, path, ofFile));
  const writes = plans.filter(({ write }) => write);
  if (writes.length > 0) verifyNoStepIsOpen(scope);

  record.clients = [...new Set([...record.clients, ...clients.map(({ name }) => name)])];
  record.gitHooks ||= selection.gitHooks;
  writeAtomic(launcherFile(scope), launcherScript(), 0o755);
  try {
    const uncommitted = await notingTrackedEdits(
      scope,
      writes.map(({ path }) => path),
      () => {
        for (const { write } of writes) write?.();
      },
    );
    return {
      clients: clients.map(({ name }) => name),
      files: plans.map(({ path, kinds, action }) => ({ path, kinds, action })),
      uncommitted,
      trust: clients.flatMap(({ title, trust }) => (trust ? `${title}: ${trust(scope)}` : [])),
    };
  } finally {
    await saveRecord(scope, record);
  }
}
