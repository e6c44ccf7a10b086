import { GENERATED_NAME } from '../../../checks/findings/markers/own-files.ts';
import type { Loop } from '../../../loop/loop.ts';
import { changesBetween, git, splitNul, tryGit } from '../../../system/git.ts';
import { clip } from '../../../system/text.ts';

export interface ChangedFile {
  path: string;
  /** Where it was before, if it was moved. */
  old_path: string | null;
  status: 'added' | 'deleted' | 'modified' | 'renamed' | 'unchanged';
  added: number;
  removed: number;
  binary: boolean;
  generated: boolean;
}

export interface DiffLine {
  kind: 'added' | 'removed' | 'same' | 'note';
  text: string;
  before?: number;
  after?: number;
}

const MOST_DIFF_BYTES = 2 << 20;
const MOST_FILE_BYTES = 1 << 20;
/** The person's settings must not change what is read or shown. */
const PLAIN = ['--no-color', '--no-ext-diff', '--no-relative', '--src-prefix=a/', '--dst-prefix=b/'];

/** The ledger is a file like any other, so what it names is given to git only where it is an object's name. */
export const isObjectName = (name: string): boolean => /^[\da-f]{40,64}\^?$/.test(name);

/** What `git show` or `git diff` prints, for a terminal. */
export async function diffText({ root }: Loop, command: string[], objects: string[]): Promise<string> {
  if (!objects.every(isObjectName)) return '';
  const { stdout } = await tryGit(root, ['-c', 'core.quotePath=false', ...command, ...PLAIN, ...objects, '--']);
  return clip(stdout.trimStart(), MOST_DIFF_BYTES);
}

async function markedGenerated(root: string, paths: string[]): Promise<Set<string>> {
  const words = (
    await git(root, ['check-attr', '-z', '--stdin', 'linguist-generated'], { input: paths.join('\0') })
  ).split('\0');
  return new Set(words.filter((_, at) => at % 3 === 0 && /^(set|true)$/.test(words[at + 2] ?? '')));
}

/** Every file in which two commits or trees differ, however large. */
export async function changedFiles({ root }: Loop, from: string, to: string): Promise<ChangedFile[]> {
  const words = splitNul((await tryGit(root, ['diff-tree', '-r', '-z', '-M', '--numstat', from, to, '--'])).stdout);
  const kinds = new Map(
    (words.length > 0 ? await changesBetween(root, from, to) : []).map(({ path, kind }) => [path, kind]),
  );
  const files: Omit<ChangedFile, 'generated'>[] = [];
  for (let at = 0; at < words.length; at++) {
    const [added, removed, ...name] = (words[at] ?? '').split('\t');
    // A move has no name in its row, and two after it.
    const [old_path = null, path = ''] = name.join('') ? [null, name.join('\t')] : [words[++at], words[++at]];
    const status = old_path ? 'renamed' : (kinds.get(path) ?? 'modified');
    files.push({
      path,
      old_path,
      status,
      added: Number(added) || 0,
      removed: Number(removed) || 0,
      binary: added === '-',
    });
  }
  const marked =
    files.length > 0
      ? await markedGenerated(
          root,
          files.map(({ path }) => path),
        )
      : new Set();
  return files.map((file) => ({
    ...file,
    generated: marked.has(file.path) || GENERATED_NAME.test(file.path) || /(^|\/)go\.sum$/.test(file.path),
  }));
}

/** The hunks of one file, not yet masked. `paths` are its name, and its old one where it was moved. */
export async function fileLines({ root }: Loop, from: string, to: string, paths: string[]): Promise<DiffLine[]> {
  const args = [
    '--literal-pathspecs',
    '-c',
    'diff.suppressBlankEmpty=false',
    'diff-tree',
    '-p',
    '-M',
    ...PLAIN,
    from,
    to,
    '--',
    ...paths,
  ];
  const { stdout } = await tryGit(root, args);
  const lines: DiffLine[] = [];
  let at: { before: number; after: number } | undefined;
  for (const line of stdout.slice(0, MOST_FILE_BYTES).split('\n').filter(Boolean)) {
    const [hunk, text] = [/^@@ -(\d+)\S* \+(\d+)/.exec(line), line.slice(1)];
    if (hunk) at = { before: Number(hunk[1]), after: Number(hunk[2]) };
    else if (line.startsWith('diff --git ')) at = undefined;
    if (at && line[0] === '+') lines.push({ kind: 'added', text, after: at.after++ });
    else if (at && line[0] === '-') lines.push({ kind: 'removed', text, before: at.before++ });
    else if (at && line[0] === ' ') lines.push({ kind: 'same', text, before: at.before++, after: at.after++ });
    else if (at || /^(old|new) mode /.test(line)) lines.push({ kind: 'note', text: line });
  }
  if (stdout.length > MOST_FILE_BYTES)
    lines.push({ kind: 'note', text: 'This is the first megabyte. git show has the rest.' });
  return lines;
}
