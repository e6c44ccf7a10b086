import { basename, dirname, isAbsolute, join } from 'node:path';
import { knownSecrets, refreshSecrets } from '../system/known-secrets.ts';
import { credentialsIn } from '../system/secrets.ts';
import type { Submission } from './submission.ts';
import { looksLikeFixture, looksLikeTest } from './test-files/roles.ts';

/** Changes that are about to be committed. */
export type ChangedFiles = Pick<Submission, 'changes' | 'newEntry' | 'newFile' | 'oldFile' | 'storedSizes'>;

export interface Hazard {
  /** Tests of TLS or of a token's format have keys that were made for them, so a `test-secret` is only a doubt. */
  kind: 'secret' | 'test-secret' | 'large' | 'link';
  path: string;
  /** The variable whose value the file has. */
  variable?: string | undefined;
}

export const LARGE_MB = 5;
const LARGE_BYTES = LARGE_MB << 20;
const SECRET_SETTING = /^(?:export )?\w*(?:KEY|SECRET|TOKEN|PASSWORD)\w*=["']?(?![$<])\S{12,}/gm;

function secretsByShape(path: string, text: string): string[] {
  const isEnvFile = /^\.env(\.(local|prod(uction)?)(\.local)?)?$/.test(basename(path));
  return [...credentialsIn(text), ...((isEnvFile && text.match(SECRET_SETTING)) || [])];
}

async function secretIn(files: ChangedFiles, path: string): Promise<Hazard | undefined> {
  const text = files.newFile(path)?.toString() ?? '';
  let byShape = secretsByShape(path, text);
  let byValue = knownSecrets().filter((secret) => secret.isIn(text));
  if (byShape.length + byValue.length === 0) return undefined;
  // One that the step only moved was there before.
  for (const change of files.changes.filter((each) => each.path === path || each.kind === 'deleted')) {
    const old = (await files.oldFile(change.path))?.toString() ?? '';
    const oldShapes = secretsByShape(change.path, old);
    byShape = byShape.filter((secret) => !oldShapes.includes(secret));
    byValue = byValue.filter((secret) => !secret.isIn(old));
  }
  if (byValue[0]) return { kind: 'secret', path, variable: byValue[0].name };
  if (byShape.length === 0) return undefined;
  return { kind: looksLikeFixture(path) || looksLikeTest(path) ? 'test-secret' : 'secret', path };
}

async function hazardOf(files: ChangedFiles, path: string): Promise<Hazard | undefined> {
  const { size = 0, link } = files.newEntry(path) ?? {};
  if (link !== undefined)
    return isAbsolute(link) || /^\.\.(\/|$)/.test(join(dirname(path), link)) ? { kind: 'link', path } : undefined;
  if (size <= LARGE_BYTES) return secretIn(files, path);
  const { old, now } = await files.storedSizes(path);
  return now > LARGE_BYTES && old <= LARGE_BYTES ? { kind: 'large', path } : undefined;
}

/** What must not be committed: a secret, a very large file, a link out of the repository. */
export async function findHazards(files: ChangedFiles): Promise<Hazard[]> {
  refreshSecrets();
  const hazards: Hazard[] = [];
  for (const { path } of files.changes) {
    const hazard = await hazardOf(files, path);
    if (hazard) hazards.push(hazard);
  }
  return hazards;
}

/** Its file, for a message. */
export function placeOf({ path, variable }: Hazard): string {
  return variable ? `${path} (the value of ${variable})` : path;
}
