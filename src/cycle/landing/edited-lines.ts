import { git } from '../../system/git.ts';
import { parseJson } from '../../system/text.ts';
import { type FileFootprint, type Footprint, keyOfLine } from './footprint.ts';

/* Follows the loop's lines through later commits, since work that was edited or moved is still on the branch. */

const MOST_COMMITS = 2000;

interface Line {
  key: string;
  path: string;
  text: string;
}

interface Hunk {
  removed: Line[];
  added: Line[];
}

/** The name in a diff's `---` or `+++` line, which git quotes as C does where it has to. */
function pathIn(header: string): string {
  const name = header.slice('--- '.length).replace(/\t$/, '');
  return (name.startsWith('"') ? (parseJson<string>(name) ?? name) : name).slice('a/'.length);
}

function hunksIn(patch: string): Hunk[] {
  return patch.split(/\n(?=diff --git )/).flatMap((file) => {
    const [header = '', ...blocks] = file.split(/\n(?=@@ -)/);
    const linesOf = (block: string, sign: '-' | '+'): Line[] => {
      const path = pathIn(header.split('\n').find((line) => line.startsWith(`${sign.repeat(3)} `)) ?? '');
      return block.split('\n').flatMap((line) => {
        const key = line.startsWith(sign) && keyOfLine(path, line.slice(1));
        return key ? { key, path, text: line.slice(1).trim() } : [];
      });
    };
    return blocks.map((block) => ({ removed: linesOf(block, '-'), added: linesOf(block, '+') }));
  });
}

/** Oldest first. A merge comes once for each parent, so that what was edited in resolving it is seen too. */
async function commitsSince(root: string, start: string, tip: string): Promise<{ message: string[]; hunks: Hunk[] }[]> {
  const ids = await git(root, [
    'rev-list',
    ...['--ignore-missing', '--topo-order', '--reverse', `--max-count=${MOST_COMMITS}`, tip, `^${start}`],
  ]);
  const flags = ['--stdin', '-r', '-m', '-U0', '--no-renames', '--format=%x00%x00%B%x00'];
  const log = await git(root, ['-c', 'core.quotePath=false', 'diff-tree', ...flags], { input: `${ids}\n` });
  return log.split('\0\0').map((block) => {
    const [message = '', patch = ''] = block.split('\0');
    // Git's own message for a squash has the others' messages, indented.
    return { message: message.split('\n').map((line) => line.trim()), hunks: hunksIn(patch) };
  });
}

/**
 * For each file of each footprint, the lines that have taken the place of its own on the way to the tip. A line that
 * any footprint knows is never among them: where such a line comes back, something was taken back and not edited.
 */
export async function successorsOf(
  root: string,
  footprints: Footprint[],
  tip: string,
): Promise<Map<FileFootprint, Line[]>> {
  const files = footprints.flatMap((footprint) => footprint.files);
  const known = new Set(files.flatMap(({ added, removed }) => [...added, ...removed]));
  const successors = new Map(files.map((file): [FileFootprint, Line[]] => [file, []]));
  const owners = new Map<string, Set<FileFootprint>>();
  const own = (key: string, file: FileFootprint): unknown => owners.set(key, (owners.get(key) ?? new Set()).add(file));
  const passOn = (file: FileFootprint, lines: Line[]): void => {
    for (const line of lines.filter(({ key }) => !known.has(key) && !owners.get(key)?.has(file))) {
      own(line.key, file);
      successors.get(file)?.push(line);
    }
  };
  for (const file of files) for (const key of file.added) own(key, file);

  for (const { message, hunks } of await commitsSince(root, footprints[0]?.parent ?? tip, tip)) {
    const added = hunks.flatMap((hunk) => hunk.added);
    // A copy of the commit may have other lines, where a conflict was resolved.
    const copied = footprints.filter(
      ({ trailers }) => trailers.length > 0 && trailers.every((line) => message.includes(line)),
    );
    for (const file of copied.flatMap((footprint) => footprint.files))
      passOn(
        file,
        added.filter(({ path }) => path === file.path),
      );
    const byText = new Map<string, Line[]>();
    for (const line of added) byText.set(line.text, [...(byText.get(line.text) ?? []), line]);
    for (const hunk of hunks) {
      const ownersOf = ({ key }: Line): FileFootprint[] => [...(owners.get(key) ?? [])];
      for (const file of new Set(hunk.removed.flatMap(ownersOf))) passOn(file, hunk.added);
      // The same words in another file have moved there.
      for (const line of hunk.removed) for (const file of ownersOf(line)) passOn(file, byText.get(line.text) ?? []);
    }
  }
  return successors;
}
