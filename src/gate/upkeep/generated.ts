import { basename } from 'node:path';
import { findComments } from '../../syntax/comments.ts';
import { isManifest } from '../migration.ts';
import type { Submission } from '../submission.ts';
import { isCode, isSnapshot, looksLikeTest } from '../test-files/roles.ts';
import type { FileEdit } from './file-edit.ts';

const HEADER_CHARS = 600;
const SAYS_GENERATED = /@generated\b|\b(auto-?|automatically )?generated\b[\s\S]{0,200}\b(do not|don't) (edit|modify)/i;

function headerOf(path: string, text: string): string {
  const comments = findComments(path, text, HEADER_CHARS) ?? [];
  const header = comments.map(({ start, end }) => (start < HEADER_CHARS ? text.slice(start, end) : '')).join('\n');
  return SAYS_GENERATED.test(header) ? header : '';
}

/**
 * A file that says that it is generated has changed, and what it is made from has not. That is the files that its header
 * names, or else any other that is no test.
 */
export async function isEditedWithoutSource({ path, kind, old }: FileEdit, submission: Submission): Promise<boolean> {
  const { changes, writtenByChecks, trackedFiles, startFile, newFile } = submission;
  const header =
    kind === 'modified' &&
    !isManifest(path) &&
    !isSnapshot(path) &&
    !writtenByChecks.includes(path) &&
    headerOf(path, old);
  if (!header) return false;
  // A new release of the generator changes its output too.
  if (changes.some((change) => isManifest(change.path))) return false;
  const words = new Set(header.match(/[\w-]+(\.\w+)+/g));
  const named = (await trackedFiles()).filter((file) => file !== path && words.has(basename(file)));
  for (const file of named) if (`${await startFile(file)}` !== `${newFile(file)}`) return false;
  const others = changes.filter(
    (change) => !looksLikeTest(change.path) && !headerOf(change.path, `${newFile(change.path) ?? ''}`),
  );
  // A header that names only the generator does not say what that reads.
  return named.some((file) => !isCode(file)) || others.length === 0;
}
