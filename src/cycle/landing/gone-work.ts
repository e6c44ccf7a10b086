import type { Loop } from '../../loop/loop.ts';
import { git } from '../../system/git.ts';
import { successorsOf } from './edited-lines.ts';
import { type FileFootprint, type Footprint, footprintOf, NO_FILE, readEntries, readLineKeys } from './footprint.ts';

/*
 * Whether a commit's work is on a branch is read from the files there. History cannot tell: a squash has the work
 * without the commit, and a revert has the commit without the work.
 */

/** A file still has a change where this share of its lines is left. Less may be chance, as with a common import. */
const LEAST_LINES = 1 / 4;
/** A commit stands where this share of its files still has its change. */
const LEAST_FILES = 1 / 2;

/** What the tip has. `lines` are those of the files that have been read. */
interface Tip {
  entries: Map<string, string>;
  lines: Set<string>;
}

export function commitsOfCards({ ledger }: Loop): string[] {
  return [...new Set(Object.values(ledger.read().cards).flatMap(({ commits }) => commits))];
}

function oldestFirst({ ledger }: Loop, commits: string[]): string[] {
  const landed = ledger.history().map((entry) => (entry.type === 'cycle' || entry.type === 'adopted') && entry.commit);
  return commits.toSorted((a, b) => landed.indexOf(a) - landed.indexOf(b));
}

async function readLines(root: string, { entries, lines }: Tip, wanted: { path: string }[]): Promise<void> {
  const files = [...new Set(wanted.map(({ path }) => path))].map((path) => ({
    path,
    entry: entries.get(path) ?? NO_FILE,
  }));
  for (const keys of await readLineKeys(root, files)) for (const key of keys) lines.add(key);
}

/** The commits whose work the tip lacks. `edited` are the files whose lines live on in another form. */
function lackingAt({ entries, lines }: Tip, footprints: Footprint[], edited: Set<FileFootprint>): string[] {
  // What a later commit of the loop's has replaced counts for as long as that commit does.
  const replaced = new Set<string>();
  const rewritten = new Set<string>();
  const isLeft = (keys: string[], holds: (key: string) => boolean): boolean =>
    keys.filter((key) => holds(key) || replaced.has(key)).length >= keys.length * LEAST_LINES;
  const signsOf = ({ files }: Footprint): boolean[] => {
    // New lines are the surest sign. That a line is missing, or that a file differs, may have other causes.
    const adding = files.filter(({ added }) => added.length > 0);
    if (adding.length > 0) return adding.map((file) => edited.has(file) || isLeft(file.added, (key) => lines.has(key)));
    const removing = files.filter(({ removed }) => removed.length > 0);
    if (removing.length > 0) return removing.map(({ removed }) => isLeft(removed, (key) => !lines.has(key)));
    return files.map(({ path, was }) => rewritten.has(path) || (entries.get(path) ?? NO_FILE) !== was);
  };
  const lacking: string[] = [];
  for (const footprint of footprints.toReversed()) {
    const signs = signsOf(footprint);
    if (signs.filter(Boolean).length < signs.length * LEAST_FILES) lacking.push(footprint.commit);
    else
      for (const { path, added, removed } of footprint.files) {
        rewritten.add(path);
        for (const key of [...added, ...removed]) replaced.add(key);
      }
  }
  return lacking;
}

/** The cards' commits whose work is not on this commit: it was reset away, reverted, or left on a deleted branch. */
export async function goneCommits(loop: Loop, tip: string): Promise<Set<string>> {
  const { root } = loop;
  const commits = commitsOfCards(loop);
  if (commits.length === 0) return new Set();
  // As long as only the loop has committed, there is nothing to look for.
  const newest = await git(root, ['rev-list', '--first-parent', `--max-count=${commits.length}`, tip]);
  if (newest.split('\n').sort().join() === commits.toSorted().join()) return new Set();

  const footprints: Footprint[] = [];
  for (const commit of oldestFirst(loop, commits)) footprints.push(await footprintOf(loop, commit));
  const atTip: Tip = { entries: await readEntries(root, tip), lines: new Set() };
  await readLines(
    root,
    atTip,
    footprints.flatMap(({ files }) => files.filter(({ added, removed }) => added.length + removed.length > 0)),
  );
  if (lackingAt(atTip, footprints, new Set()).length === 0) return new Set();
  const successors = [...(await successorsOf(root, footprints, tip))];
  await readLines(
    root,
    atTip,
    successors.flatMap(([, lines]) => lines),
  );
  const edited = successors.flatMap(([file, lines]) => (lines.some(({ key }) => atTip.lines.has(key)) ? file : []));
  return new Set(lackingAt(atTip, footprints, new Set(edited)));
}
