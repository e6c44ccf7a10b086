import { basename, dirname, isAbsolute, join } from 'node:path';
import { credentialsIn } from '../../system/secrets.ts';
import { phrase } from '../../system/templates.ts';
import { listSome } from '../../system/text.ts';
import type { Change } from '../../workspace/workspace.ts';
import { doubt, objection, type Rule } from '../findings.ts';
import type { Submission } from '../submission.ts';
import { looksLikeFixture, looksLikeTest } from '../test-files/roles.ts';

const LARGE_MB = 5;
const LARGE_BYTES = LARGE_MB << 20;
const SECRET_SETTING = /^(?:export )?\w*(?:KEY|SECRET|TOKEN|PASSWORD)\w*=["']?(?![$<])\S{12,}/gm;

function secretsIn(path: string, content: Buffer | undefined): string[] {
  const text = content?.toString() ?? '';
  const isEnvFile = /^\.env(\.(local|prod(uction)?)(\.local)?)?$/.test(basename(path));
  return [...credentialsIn(text), ...((isEnvFile && text.match(SECRET_SETTING)) || [])];
}

async function hazardOf(submission: Submission, { path }: Change): Promise<'link' | 'large' | 'secret' | undefined> {
  const { size = 0, link } = submission.newEntry(path) ?? {};
  if (link !== undefined) return isAbsolute(link) || /^\.\.(\/|$)/.test(join(dirname(path), link)) ? 'link' : undefined;
  if (size > LARGE_BYTES) {
    const { old, now } = await submission.storedSizes(path);
    return now > LARGE_BYTES && old <= LARGE_BYTES ? 'large' : undefined;
  }
  const secrets = secretsIn(path, submission.newFile(path));
  if (secrets.length === 0) return undefined;
  const known = new Set<string>();
  // One that the step only moved was there before.
  for (const change of submission.changes.filter((each) => each.path === path || each.kind === 'deleted'))
    for (const secret of secretsIn(change.path, await submission.oldFile(change.path))) known.add(secret);
  return secrets.some((secret) => !known.has(secret)) ? 'secret' : undefined;
}

/** What must not be committed: a secret, a very large file, a link out of the repository. */
export const hazards: Rule = async (submission) => {
  const found = { secret: [] as string[], large: [] as string[], link: [] as string[] };
  for (const change of submission.inGit ? submission.changes : []) {
    const hazard = await hazardOf(submission, change);
    if (hazard) found[hazard].push(change.path);
  }
  // Tests of TLS or of a token's format have keys that were made for them.
  const inTests = found.secret.filter((path) => looksLikeFixture(path) || looksLikeTest(path));
  found.secret = found.secret.filter((path) => !inTests.includes(path));
  const messages = Object.entries(found).flatMap(([name, paths]) =>
    paths.length > 0 ? phrase(`hazard.${name}`, { files: listSome(paths), limit: LARGE_MB }) : [],
  );
  if (messages.length > 0) return [objection(messages.join(' '), { repairable: true })];
  const about = inTests.map((path) => ({ path }));
  return inTests.length > 0 ? [doubt('hazard.test-secret', { files: listSome(inTests) }, about)] : [];
};
