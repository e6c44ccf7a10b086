import type { Loop } from '../../loop/loop.ts';
import { inStore } from '../../state/store.ts';
import { readCache, statIfPresent, writeAtomic } from '../../system/files.ts';
import { git, resolveCommit, splitNul, tryGit } from '../../system/git.ts';
import { shortHash } from '../../system/hash.ts';

/*
 * What a commit changed, in a form that outlives it. After a squash or a rebase git has the work under another id, and
 * collects the old commit in time.
 */

export interface FileFootprint {
  path: string;
  /** The file's mode and blob before the commit. */
  was: string;
  /** The keys of the lines that only the new file has, and of those that only the old one had. */
  added: string[];
  removed: string[];
}

export interface Footprint {
  commit: string;
  parent: string;
  /** The trailers that name its cycle, which a rebase and a cherry-pick keep. */
  trailers: string[];
  /** None for a merge, which brings no work of its own. */
  files: FileFootprint[];
}

/** The entry of a path that has no file. */
export const NO_FILE = '';

/** Stands for a line of a file. One with no letter or digit, such as a closing brace, tells nothing and has none. */
export function keyOfLine(path: string, line: string): string | undefined {
  return /[\p{L}\p{N}]/u.test(line) ? shortHash(path, line.trim()) : undefined;
}

/** A file's mode and blob. */
interface FileVersion {
  path: string;
  entry: string;
}

/** Lines are read from this much of a commit's files. The rest are known by their blobs alone, as binary files are. */
const MOST_BYTES_READ = 4 << 20;

const blobsOf = (files: FileVersion[]): string => files.map(({ entry }) => `${entry.split(' ')[1] ?? ''}\n`).join('');

async function sizesOf(root: string, files: FileVersion[]): Promise<number[]> {
  const sizes = await git(root, ['cat-file', '--batch-check=%(objectsize)'], { input: blobsOf(files) });
  return sizes.split('\n').map((size) => Number(size) || 0);
}

/** The keys of each file's lines. A binary file has none. */
export async function readLineKeys(root: string, files: FileVersion[]): Promise<Set<string>[]> {
  const chunks: Buffer[] = [];
  await git(root, ['cat-file', '--batch=%(objectsize)'], {
    input: blobsOf(files),
    onOutput: (chunk, stream) => stream === 'stdout' && chunks.push(chunk),
  });
  const output = Buffer.concat(chunks);
  let at = 0;
  return files.map(({ path }) => {
    const start = output.indexOf('\n', at) + 1;
    // For no file, or a submodule's commit, git gives the word `missing` in the place of a size.
    const size = Number(output.subarray(at, start).toString());
    at = Number.isNaN(size) ? start : start + size + 1;
    const content = output.subarray(start, at);
    const lines = content.includes(0) ? [] : content.toString().split('\n');
    return new Set(lines.flatMap((line) => keyOfLine(path, line) ?? []));
  });
}

/** The mode and blob of each file of a commit. */
export async function readEntries(root: string, commit: string): Promise<Map<string, string>> {
  const rows = splitNul(await git(root, ['ls-tree', '-r', '-z', '--full-tree', commit]));
  return new Map(
    rows.map((row) => {
      const [mode, , blob] = row.slice(0, row.indexOf('\t')).split(' ');
      return [row.slice(row.indexOf('\t') + 1), `${mode} ${blob}`];
    }),
  );
}

async function readFiles(root: string, parent: string, commit: string): Promise<FileFootprint[]> {
  const words = splitNul(await git(root, ['diff-tree', '-r', '-z', '--no-renames', parent, commit]));
  const entryOf = (mode = '', blob = ''): string => (Number(mode) === 0 ? NO_FILE : `${mode} ${blob}`);
  const changes = words.flatMap((path, index) => {
    if (index % 2 === 0) return [];
    const [oldMode, newMode, oldBlob, newBlob] = (words[index - 1] ?? '').slice(1).split(' ');
    return { path, was: entryOf(oldMode, oldBlob), is: entryOf(newMode, newBlob) };
  });
  // Each file's old version, then its new one.
  const versions = changes.flatMap(({ path, was, is }) => [was, is].map((entry) => ({ path, entry })));
  const sizes = await sizesOf(root, versions);
  let room = MOST_BYTES_READ;
  const isRead = changes.map((_, index) => {
    const size = (sizes[2 * index] ?? 0) + (sizes[2 * index + 1] ?? 0);
    if (size > room) return false;
    room -= size;
    return true;
  });
  const keys = await readLineKeys(
    root,
    versions.map((version, index) => (isRead[index >> 1] ? version : { ...version, entry: NO_FILE })),
  );
  const onlyIn = (keys?: Set<string>, others?: Set<string>): string[] =>
    [...(keys ?? [])].filter((key) => !others?.has(key));
  return changes.map(({ path, was }, index) => ({
    path,
    was,
    added: onlyIn(keys[2 * index + 1], keys[2 * index]),
    removed: onlyIn(keys[2 * index], keys[2 * index + 1]),
  }));
}

async function readFootprint(root: string, commit: string): Promise<Footprint | undefined> {
  const { exitCode, stdout } = await tryGit(root, ['cat-file', 'commit', commit]);
  if (exitCode !== 0) return undefined;
  const header = stdout.slice(0, stdout.indexOf('\n\n'));
  const [parent = '', merged] = Array.from(header.matchAll(/^parent (\w+)$/gm), ([, id]) => id);
  const trailers = stdout.match(/^Goal-Loop-(Project|Cycle|Adopted): .+$/gm) ?? [];
  return { commit, parent, trailers, files: merged || !parent ? [] : await readFiles(root, parent, commit) };
}

function footprintFile({ store }: Loop, commit: string): string {
  return inStore(store, 'footprints', `${commit}.json`);
}

/** Where git has collected a commit whose footprint was never saved, the ledger still names its files. */
async function footprintInLedger({ ledger, root }: Loop, commit: string): Promise<Footprint> {
  const history = ledger.history();
  const cycle = history.flatMap((entry) =>
    'cycle' in entry && 'commit' in entry && entry.commit === commit ? entry.cycle : [],
  )[0];
  const judged = history.flatMap((entry) => (entry.type === 'verdict' && entry.cycle === cycle ? entry.verdict : []));
  const parent = history.find((entry) => entry.type === 'branched')?.base ?? commit;
  const before = (await resolveCommit(root, parent)) ? await readEntries(root, parent) : undefined;
  const files = (judged.at(-1)?.files ?? []).map((path) => ({
    path,
    was: before?.get(path) ?? NO_FILE,
    added: [],
    removed: [],
  }));
  return { commit, parent, trailers: [], files };
}

export async function footprintOf(loop: Loop, commit: string): Promise<Footprint> {
  const saved = readCache<Footprint>(footprintFile(loop, commit));
  return saved ?? (await readFootprint(loop.root, commit)) ?? footprintInLedger(loop, commit);
}

/** Saves those that are not saved yet, while git still has their commits. */
export async function saveFootprints(loop: Loop, commits: string[]): Promise<void> {
  for (const commit of commits.filter((each) => !statIfPresent(footprintFile(loop, each)))) {
    const footprint = await readFootprint(loop.root, commit);
    if (footprint) writeAtomic(footprintFile(loop, commit), JSON.stringify(footprint));
  }
}
