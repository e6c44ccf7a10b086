import { lstatSync, renameSync, rmSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { Refusal } from '../../system/errors.ts';
import { ifPresent, removeIfEmpty } from '../../system/files.ts';
import { CLIENTS } from './clients.ts';
import { asideOf, gitHookParts, isWrapperOnly } from './git-hooks.ts';
import { notingTrackedEdits } from './git-view.ts';
import {
  byFile,
  clientsNamed,
  type FileChange,
  type Installed,
  kindsOf,
  type Selection,
  saveRecord,
} from './install.ts';
import type { Part } from './parts.ts';
import { type InstallRecord, isAsWritten, readRecord, readText } from './record.ts';
import { type Scope, SIGNATURE } from './scope.ts';
import { verifyNoStepIsOpen, writeText } from './write.ts';

/** What is left of a file that install made. OpenCode adds the schema line by itself. */
const NOTHING = /^\s*(\{\s*("\$schema":\s*"[^"]*",?\s*)?\}|#!\/bin\/sh)?\s*$/;

type Plan = FileChange & { write?(): void };

function planFile(scope: Scope, record: InstallRecord, path: string, parts: [Part, ...Part[]]): Plan | [] {
  const [part] = parts;
  const change = { path, kinds: kindsOf(parts) };
  const known = record.files[relative(scope.root, path)];
  const before = known || part.kind !== 'skills' ? readText(path) : '';
  if (!before || (!part.whole && !before.includes(SIGNATURE))) return [];
  if (part.whole && !isAsWritten(scope, record, part, before)) return { ...change, action: 'yours' };
  const after = parts.reduce((text, { remove }) => remove(text, known?.spare ?? []), before);
  if (after === before) return [];
  if (isWrapperOnly(after) && ifPresent(() => lstatSync(asideOf(path))))
    return { ...change, action: 'updated', write: () => renameSync(asideOf(path), path) };
  if (part.whole || (known?.created && NOTHING.test(after)))
    return { ...change, action: 'removed', write: () => rmSync(path) };
  return { ...change, action: 'updated', write: () => writeText(path, after) };
}

/** With nothing selected, it takes out everything. A file that another installed client reads stays. */
export async function uninstall(scope: Scope, { agents, gitHooks }: Selection): Promise<Installed> {
  if (gitHooks && scope.global) throw new Refusal('Git hooks belong to one repository. Leave out --global.');
  const record = readRecord(scope);
  const everything = agents.length === 0 && !gitHooks;
  const leaving = everything ? CLIENTS : clientsNamed(agents);
  const staying = CLIENTS.filter((client) => record.clients.includes(client.name) && !leaving.includes(client));
  const needed = staying.flatMap((client) => client.parts(scope)).map(({ path }) => path);
  const parts = [
    ...leaving.flatMap((client) => client.parts(scope)),
    ...(everything || gitHooks ? await gitHookParts(scope) : []),
  ].filter(({ path }) => !needed.includes(path));
  const plans = byFile(parts).flatMap(([path, ofFile]) => planFile(scope, record, path, ofFile));
  if (plans.some(({ write }) => write)) verifyNoStepIsOpen(scope);

  const uncommitted = await notingTrackedEdits(
    scope,
    plans.map(({ path }) => path),
    () => {
      for (const { write } of plans) write?.();
    },
  );
  const clients = leaving.map(({ name }) => name).filter((name) => record.clients.includes(name));
  for (const { path } of parts) delete record.files[relative(scope.root, path)];
  for (const folder of record.folders.toSorted().reverse()) removeIfEmpty(join(scope.root, folder));
  record.clients = staying.map(({ name }) => name);
  record.gitHooks &&= !everything && !gitHooks;
  const isLast = staying.length === 0 && !record.gitHooks;
  await saveRecord(scope, isLast ? { ...record, files: {} } : record);
  if (isLast) {
    rmSync(scope.store, { recursive: true, force: true });
    removeIfEmpty(dirname(scope.store));
  }
  return { clients, files: plans.map(({ path, kinds, action }) => ({ path, kinds, action })), uncommitted, trust: [] };
}
