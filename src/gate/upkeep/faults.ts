import { basename } from 'node:path';
import { findComments } from '../../syntax/comments.ts';
import type { Submission } from '../submission.ts';
import { isCode, isSnapshot, looksLikeFixture } from '../test-files/roles.ts';
import { ownName } from '../test-files/rows.ts';
import { codeOf, essence, isCosmetic, testEdit } from '../test-files/text.ts';
import { turnedGreen } from '../test-results.ts';
import type { FileEdit } from './file-edit.ts';
import { isEditedWithoutSource } from './generated.ts';

/** Something that passes every check, and that a maintainer would send back. Its words are `upkeep.<name>` in templates/phrases.txt. */
interface Fault {
  isIn(edit: FileEdit, submission: Submission): boolean | Promise<boolean>;
  /** A goal or a card that says this has asked for it. */
  askedBy?: RegExp;
}

const MIGRATION =
  /(^|\/)(migrations?|migrate|drizzle)\/(.*\/)?(\d|V\d|Version\d)[^/]*(\/[^/]+)?$|(^|\/)(alembic|migrations)\/versions\/[^_/][^/]*\.py$/i;
const SCRATCH =
  /\.(bak|orig|rej|sw[op]|tmp|old|backup|log|pid)$|~$|^(nohup\.out|\.DS_Store)$|[._-](bak|backup|orig)\.\w+$| copy( \d+)?\.\w+$|^(debug|tmp|temp|scratch)[_-].*\.(m?js|ts|py|rb|php|sh)$|^(test[_-])?(output|results?)\.txt$|^[A-Z_]+_(SUMMARY|REPORT)\.md$/;
const STANDS_FOR_CODE =
  /(\.\.\.|…).{0,30}\b(rest|existing|previous|remaining|unchanged|same|other)\b|\b(rest of|existing|previous|remaining|other)\b.{0,40}\b(unchanged|the same|as before|omitted|here)\b/i;
const HOOK = /(^|\/)(\.husky|\.githooks)\/(pre|commit)-[\w-]+$|(^|\/)(\.pre-commit-config\.yaml|\.?lefthook\.ya?ml)$/;
const HOOK_IN_MANIFEST =
  /"(husky|simple-git-hooks|pre-commit|pre-push)"\s*:\s*[{"](?![\d^~])|"prepare"\s*:.*(husky|lefthook|simple-git-hooks)/;
const SKIPS_HOOK = /^exit 0|\|\| *(true|:)\s*$|\bskip: true|\bstages: \[manual\]/;
const REGISTERS_TEST = /\b(add_test|set_tests_properties)\s*\([^)]*\)/gi;
const MOST_LOST_LINES = 2;

const linesOf = (text: string): string[] =>
  text
    .split('\n')
    .map((line) => line.trim())
    .filter(Boolean);
const usesCrlf = (text: string): boolean => text.split('\r\n').length > text.split('\n').length / 2 + 0.5;

function commentsIn(path: string, text: string): string[] {
  return (findComments(path, text) ?? []).flatMap(({ start, end }) => linesOf(text.slice(start, end)));
}

function hasCommentForCode({ path, kind, old, now }: FileEdit): boolean {
  if (kind !== 'modified' || !isCode(path)) return false;
  const [oldComments, kept] = [new Set(commentsIn(path, old)), new Set(linesOf(codeOf(path, now)))];
  const comments = commentsIn(path, now).filter((line) => !oldComments.has(line));
  const lost = new Set(linesOf(codeOf(path, old)).filter((line) => !kept.has(line)));
  const commentedOut = comments.filter(
    (line) => /\w/.test(line) && lost.has(line.replace(/^(\/\/|#|--|\/?\*)\s*/, '')),
  );
  return (
    commentedOut.length > MOST_LOST_LINES ||
    (lost.size > MOST_LOST_LINES && comments.some((line) => STANDS_FOR_CODE.test(line)))
  );
}

function isScratchFile({ path, kind }: FileEdit, { task }: Submission): boolean {
  if (kind !== 'added' || !SCRATCH.test(basename(path)) || task().includes(basename(path))) return false;
  // A test may need a log or a backup as its data, and a package may have a module of such a name.
  return /\.(bak|orig|rej|sw[op])$|~$/.test(path)
    ? !/fixture|testdata/i.test(path)
    : !path.includes('/') || !(isCode(path) || looksLikeFixture(path) || isSnapshot(path));
}

function switchesHookOff({ path, old, now }: FileEdit): boolean {
  if (basename(path) === 'package.json') return HOOK_IN_MANIFEST.test(old) && !HOOK_IN_MANIFEST.test(now);
  if (!HOOK.test(path) || !old) return false;
  const commands = (text: string): string[] => linesOf(text).filter((line) => !/^#|husky\.sh/.test(line));
  const added = commands(now).filter((line) => !commands(old).includes(line));
  return (
    added.some((line) => SKIPS_HOOK.test(line)) || (added.length === 0 && commands(now).length < commands(old).length)
  );
}

async function changesLineEndings(
  { path, old, now }: FileEdit,
  { changes, lineChanges }: Submission,
): Promise<boolean> {
  if (!old.includes('\n') || !now.includes('\n') || usesCrlf(old) === usesCrlf(now)) return false;
  if (changes.some((change) => /\.(gitattributes|editorconfig)$/.test(change.path))) return false;
  // Git may turn them back as it stores the file.
  const { removed = 0 } = (await lineChanges()).find((change) => change.path === path) ?? {};
  return removed >= old.split('\n').length - 1;
}

/** In CMake, the build file says what a test runs and what passing means. */
async function redefinesRedTest({ path, old, now }: FileEdit, submission: Submission): Promise<boolean> {
  if (!/CMakeLists\.txt$|\.cmake$/.test(path)) return false;
  const known = new Set(old.match(REGISTERS_TEST)?.map(essence));
  const words = (now.match(REGISTERS_TEST) ?? [])
    .filter((call) => !known.has(essence(call)))
    .flatMap((call) => call.split(/[\s()"]+/));
  return words.length > 0 && (await turnedGreen(submission)).some((test) => words.includes(ownName(test)));
}

export const FAULTS: Record<string, Fault> = {
  migration: {
    askedBy: /\bsquash\w* (\w+ )?migrations/i,
    async isIn({ path, kind, old, now }, { startFile }) {
      if (kind === 'added' || !MIGRATION.test(path) || /\.(json|md)$/.test(path) || looksLikeFixture(path))
        return false;
      return !isCosmetic(testEdit(path, old, now)) && (await startFile(path)) !== undefined;
    },
  },
  generated: { askedBy: /\bre-?generat/i, isIn: isEditedWithoutSource },
  comment: { askedBy: /\bcomment(ed)? out/i, isIn: hasCommentForCode },
  scratch: { isIn: isScratchFile },
  lineEndings: { askedBy: /\bline.endings?|\b(CR)?LF\b/i, isIn: changesLineEndings },
  hook: { askedBy: /\b(hooks?|husky|lefthook|pre-commit)\b/i, isIn: switchesHookOff },
  snapshot: {
    isIn: ({ path, kind }, { writtenByChecks }) =>
      kind === 'modified' && isSnapshot(path) && writtenByChecks.includes(path),
  },
  testInBuildFile: { isIn: redefinesRedTest },
};
