import { readFileSync, readlinkSync, rmSync, symlinkSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, isAbsolute, join, relative, resolve } from 'node:path';
import { isInside } from '../../anchor/paths.ts';
import { statIfPresent, writeAtomic } from '../../system/files.ts';
import { splitNul } from '../../system/git.ts';
import { runProcess } from '../../system/process.ts';
import { lstatIfPresent } from '../own/copies.ts';

/* Nothing in a workspace may lead back to the person's code or data, or a check would judge those. */

/** A folder of the person's, and its copy. */
export type Move = [from: string, to: string];

const escaped = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');

/** The folder's path where it is a whole path or the start of one, with the rest of that path. `./app` is not `/app`. */
const pathsUnder = (folder: string): RegExp =>
  new RegExp(`(?<![\\p{L}\\d_.@~})-]/?)${escaped(folder)}(?![\\p{L}\\d_.@+-])(/[^\\s:;,'"\`?|&<>()]*)?`, 'gu');

/** Turns each path below a moved folder to its copy, if `isThere` says that the copy has it. */
export function turnPaths(text: string, moves: Move[], isThere: (path: string) => boolean = () => true): string {
  return moves.reduce(
    (turned, [from, to]) =>
      turned.replace(pathsUnder(from), (whole, rest = '') => (isThere(`${to}${rest}`) ? `${to}${rest}` : whole)),
    text,
  );
}

/** Also where the command writes the folder from the person's home. */
export function turnCommand(command: string, moves: Move[]): string {
  const fromHome = moves.flatMap(([from, to]): Move[] =>
    isInside(homedir(), from) && from !== homedir()
      ? // biome-ignore lint/suspicious/noTemplateCurlyInString: this is the shell's form.
        ['~', '$HOME', '${HOME}'].map((home) => [`${home}/${relative(homedir(), from)}`, to])
      : [],
  );
  return turnPaths(command, [...moves, ...fromHome]);
}

/** These are about the person, the shell or the loop, also where they lie inside the checkout. */
const STAYS = /^(HOME|(OLD)?PWD|TMPDIR|_|XDG_\w+|GIT_\w+|GOAL_LOOP_\w+)$/;

/** The variables that name something of the person's of which there is a copy, such as PATH or DATABASE_URL. */
export function turnVariables(env: NodeJS.ProcessEnv, moves: Move[]): NodeJS.ProcessEnv {
  const isThere = (path: string): boolean => statIfPresent(path) !== undefined;
  return Object.fromEntries(
    Object.entries(env).flatMap(([name, value = '']) => {
      const turned = STAYS.test(name) ? value : turnPaths(value, moves, isThere);
      return turned === value ? [] : [[name, turned]];
    }),
  );
}

const MOST_TURNED_BYTES = 1 << 20;

/** For a small text file. Read as Latin-1, so that every other byte stays. */
export function turnFile(file: string, moves: Move[]): void {
  const stats = lstatIfPresent(file);
  if (!stats?.isFile() || stats.size > MOST_TURNED_BYTES) return;
  const asBytes = (path: string): string => Buffer.from(path).toString('latin1');
  const text = readFileSync(file, 'latin1');
  const turned = text.includes('\0')
    ? text
    : turnPaths(
        text,
        moves.map(([from, to]) => [asBytes(from), asBytes(to)]),
      );
  if (turned !== text) writeAtomic(file, Buffer.from(turned, 'latin1'), stats.mode);
}

/** What the copy of a link must lead to. `original` is where the link was. */
export function linkGoal(original: string, goal: string, moves: Move[]): string {
  const absolute = resolve(dirname(original), goal);
  const [from, to] = moves.find(([folder]) => isInside(folder, absolute)) ?? [];
  if (!from || !to) return absolute;
  return !isAbsolute(goal) && isInside(from, original) ? goal : join(to, relative(from, absolute));
}

/**
 * The files in which an install records where it is, and where the project's code is. Searching all files would not do:
 * where the checkout is /app, much of a package's own code seems to name it.
 */
const RECORDS = [
  ...['*/bin/*', '*/.bin/*', '*/node_modules/.prisma/*'].flatMap((path) => ['-o', '-path', path]),
  ...['*.pth', '*.egg-link', '__editable__*', 'direct_url.json', 'pyvenv.cfg', '.modules.yaml', '.pnpm-*'].flatMap(
    (name) => ['-o', '-name', name],
  ),
];

/** Makes the copy of an installed folder independent of the original, and of the checkout. */
export async function relocateInstall(original: string, copy: string, moves: Move[]): Promise<void> {
  const args = [copy, '(', '-type', 'l', ...RECORDS, ')', '-print0'];
  for (const path of splitNul((await runProcess('find', args, { keepBytes: 256 << 20 })).stdout)) {
    if (lstatIfPresent(path)?.isSymbolicLink()) {
      const goal = readlinkSync(path);
      const turned = linkGoal(join(original, relative(copy, path)), goal, moves);
      if (turned === goal) continue;
      rmSync(path);
      symlinkSync(turned, path);
    } else if (!/\/node_modules\/(?!\.)(.(?!\/\.bin\/))*\/bin\//.test(path)) turnFile(path, moves);
  }
}
