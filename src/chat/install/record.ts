import { readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { Refusal } from '../../system/errors.ts';
import { ifPresent, readCache, statIfPresent } from '../../system/files.ts';
import { shortHash } from '../../system/hash.ts';
import { decodeText } from '../../system/text.ts';
import type { Part } from './parts.ts';
import type { Scope } from './scope.ts';

interface FileRecord {
  created: boolean;
  /** Stands for the text that install wrote. */
  hash: string;
  spare: string[];
}

/** What install added to one scope, so that uninstall takes out no more. Paths are from the scope's root. */
export interface InstallRecord {
  clients: string[];
  gitHooks: boolean;
  files: Record<string, FileRecord>;
  folders: string[];
}

export function recordFile({ store }: Scope): string {
  return join(store, 'record.json');
}

export function readRecord(scope: Scope): InstallRecord {
  return readCache<InstallRecord>(recordFile(scope)) ?? { clients: [], gitHooks: false, files: {}, folders: [] };
}

/** A file's text with no BOM. A missing file is the empty text. */
export function readText(path: string): string {
  if (statIfPresent(path)?.isDirectory())
    throw new Refusal(`${path} is a folder, where a file is needed. Move it away.`);
  const bytes = ifPresent(() => readFileSync(path));
  return bytes ? decodeText(bytes) : '';
}

/** Whether a whole file is as install left it. One that the person has edited, or got elsewhere, is theirs. */
export function isAsWritten(scope: Scope, record: InstallRecord, { path }: Part, text: string): boolean {
  return record.files[relative(scope.root, path)]?.hash === shortHash(text);
}
