import { readFileSync, readlinkSync, rmSync, symlinkSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, isAbsolute, join, relative, resolve } from 'node:path';
import { isInside } from '../../state/paths.ts';
import { readIfPresent, statIfPresent, writeAtomic } from '../../system/files.ts';
import { splitNul } from '../../system/git.ts';
import { runProcess } from '../../system/process.ts';
import { lstatIfPresent } from '../own/copies.ts';

/* Nothing in a workspace may lead back to the person's code or data, or a check would judge those. */

/** A folder of the person's, and its copy. */
export type Move = [from: string, to: string];

const escaped = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');

/** One of the folders' paths where it is a whole path or the start of one, and the rest of that. `./app` is not `/app`. */
const pathsUnder = (folders: string[]): RegExp =>
  new RegExp(
    `(?<![\\p{L}\\d_.@~})-]/?)(${folders.map(escaped).join('|')})(?![\\p{L}\\d_.@+-])(?=(/[^\\s:;,'"\`?|&<>()]*|))`,
    'gu',
  );

/** Turns each path below a moved folder to its copy, if `isThere` says that the copy has it. */
export function turnPaths(text: string, moves: Move[], isThere: (path: string) => boolean = () => true): string {
  if (moves.length === 0) return text;
  const copies = new Map(moves);
  // All in one pass, since a copy may lie below another of the folders. The innermost folder wins.
  const folders = [...copies.keys()].sort((a, b) => b.length - a.length);
  return text.replace(pathsUnder(folders), (_, from: string, rest: string) => {
    const to = copies.get(from) ?? from;
    return isThere(`${to}${rest}`) ? to : from;
  });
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
const RECORDS = {
  // A RECORD lists what an uninstall deletes, and Poetry writes whole paths there.
  paths: ['./bin/*', '*/.bin/*', '*/.prisma/*', '*.dist-info/RECORD'],
  names: ['*.pth', '*.egg-link', '_*editable*', 'direct_url.json', 'pyvenv.cfg', '.modules.yaml', '.pnpm-*'],
};
/** Below .tox and .nox lie several venvs, and Bundler's scripts lie as deep. */
const DEEPER_SCRIPTS = './*/bin/*';

/** As a `file:` address has it, which is how pip notes an editable project. */
const inAddress = (path: string): string => `file://${path.split('/').map(encodeURIComponent).join('/')}`;

/** A venv names the place where it was made. That is another one where its project has since been copied or moved. */
function placeWhenMade(venv: string): string | undefined {
  return readIfPresent(join(venv, 'bin/activate'))?.match(/^\s*(?:export )?VIRTUAL_ENV=["']?(\/[^"'\n]+)/m)?.[1];
}

/** `moves`, with the other names under which the install may know the same folders. */
function movesOfInstall(original: string, copy: string, moves: Move[]): Move[] {
  const madeAt = placeWhenMade(copy) ?? original;
  const projects = moves.flatMap(([from, to]): Move[] => {
    const inProject = `/${relative(from, original)}`;
    return madeAt.endsWith(inProject) && madeAt !== inProject ? [[madeAt.slice(0, -inProject.length), to]] : [];
  });
  const all: Move[] = [...moves, ...projects, [original, copy], [madeAt, copy]];
  return [...all.map(([from, to]): Move => [inAddress(from), inAddress(to)]), ...all];
}

/** Makes the copy of an installed folder independent of the original, and of the checkout. */
export async function relocateInstall(original: string, copy: string, given: Move[]): Promise<void> {
  const moves = movesOfInstall(original, copy, given);
  const paths = basename(copy) === 'node_modules' ? RECORDS.paths : [...RECORDS.paths, DEEPER_SCRIPTS];
  const records = [
    ...paths.flatMap((path) => ['-o', '-path', path]),
    ...RECORDS.names.flatMap((name) => ['-o', '-name', name]),
  ];
  const args = ['.', '(', '-type', 'l', ...records, ')', '-print0'];
  const { stdout } = await runProcess('find', args, { cwd: copy, keepBytes: 256 << 20 });
  for (const path of splitNul(stdout)) {
    const file = join(copy, path);
    if (!lstatIfPresent(file)?.isSymbolicLink()) {
      turnFile(file, moves);
      continue;
    }
    const goal = readlinkSync(file);
    const turned = linkGoal(join(original, path), goal, [[original, copy], ...moves]);
    const isSameGoal = resolve(dirname(file), goal) === resolve(dirname(file), turned);
    if (isSameGoal) continue;
    rmSync(file);
    symlinkSync(turned, file);
  }
}
