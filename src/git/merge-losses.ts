import { changedPaths, fileAt, git, splitNul } from '../system/git.ts';

/*
 * What a side brought to a merge is the difference between git's merge and the other side. So a step has lost some of
 * it where its edits to git's merge go back toward that other side. Both differences start from the same tree, which
 * lets them be compared path by path and line by line.
 */

export interface BegunMerge {
  /** What git made of the two sides, with conflict markers. */
  tree: string;
  ours: string;
  theirs: string;
  conflicts: string[];
}

/** How a file of git's merge differs in another tree. `path` is its name in the merge, and `newPath` its name there. */
interface FileChange {
  status: string;
  path: string;
  newPath: string;
  newMode: string;
  changesMode: boolean;
  newBlob: string;
}

/** Lines `start` up to `end` of the file in git's merge, counted from 0, give way to `added`. */
interface Hunk {
  start: number;
  end: number;
  added: string[];
}

async function fileChanges(root: string, from: string, to: string): Promise<Map<string, FileChange>> {
  const words = splitNul(await git(root, ['diff-tree', '-r', '-z', '-M', from, to]));
  const changes = new Map<string, FileChange>();
  for (let at = 0; at < words.length; ) {
    const [oldMode, newMode = '', , newBlob = '', score = ''] = (words[at++] ?? '').slice(1).split(' ');
    const status = score.charAt(0);
    const path = words[at++] ?? '';
    const newPath = status === 'R' ? (words[at++] ?? '') : path;
    changes.set(path, { status, path, newPath, newMode, changesMode: oldMode !== newMode, newBlob });
  }
  return changes;
}

async function hunksOf(root: string, from: string, to: string, { path, newPath }: FileChange): Promise<Hunk[]> {
  const diff = ['--literal-pathspecs', 'diff-tree', '-r', '-M', '-U0', '--text', from, to, '--', path, newPath];
  const blocks = (await git(root, diff, { env: { GIT_DIFF_OPTS: undefined } })).split(/\n(?=@@ -)/).slice(1);
  return blocks.map((block) => {
    const [, first = '', size = '1'] = /^@@ -(\d+)(?:,(\d+))?/.exec(block) ?? [];
    // Git numbers an insertion by the line before it.
    const start = size === '0' ? Number(first) : Number(first) - 1;
    const added = block.split('\n').flatMap((line) => (line.startsWith('+') ? line.slice(1) : []));
    return { start, end: start + Number(size), added };
  });
}

/** For each line, whether it is a conflict marker or lies between two. */
function conflictedLines(lines: string[]): boolean[] {
  let depth = 0;
  return lines.map((line) => {
    if (/^<{7,} /.test(line)) depth++;
    const isConflicted = depth > 0;
    if (isConflicted && /^>{7,} /.test(line)) depth--;
    return isConflicted;
  });
}

interface MergedFile {
  lines: string[];
  conflicted: boolean[];
}

/** Whether an edit brings back a line that the side had removed, or takes out one that it had added. */
function losesLines({ lines, conflicted }: MergedFile, undoing: Hunk[], edits: Hunk[], mayRewrite: boolean): boolean {
  // A line that was only moved or indented is still there.
  const written = new Set(edits.flatMap(({ added }) => added.map((line) => line.trim())));
  const loses = (undo: Hunk, edit: Hunk): boolean => {
    const [start, end] = [Math.max(undo.start, edit.start), Math.min(undo.end, edit.end)];
    const isWithinConflict = conflicted[undo.start] && conflicted[undo.end - 1];
    if (start > end) return false;
    if (!isWithinConflict && undo.added.some((line) => edit.added.includes(line))) return true;
    if (mayRewrite && edit.added.length > 0) return false;
    return lines.slice(start, end).some((line, index) => !conflicted[start + index] && !written.has(line.trim()));
  };
  return undoing.some((undo) => edits.some((edit) => loses(undo, edit)));
}

/**
 * The files in which `step` lacks something that git merged cleanly. `base` is the commit that the step is on now,
 * which is past `ours` where another worker has landed.
 */
export async function lostInMerge(root: string, merge: BegunMerge, base: string, step: string): Promise<string[]> {
  const edits = await fileChanges(root, merge.tree, step);
  const [toOurs, toTheirs] = [
    await fileChanges(root, merge.tree, merge.ours),
    await fileChanges(root, merge.tree, merge.theirs),
  ];
  const landedSince = await changedPaths(root, merge.ours, base);
  const sides = [
    { other: merge.ours, undoing: toOurs, isLoopsOwn: false },
    // The loop's own lines may be fitted to what came in, as long as they do not just go.
    { other: merge.theirs, undoing: toTheirs, isLoopsOwn: true },
  ];
  const bringsIn = ({ status }: FileChange): boolean => status === 'A' || status === 'R';

  const loses = async (edit: FileChange, { other, undoing, isLoopsOwn }: (typeof sides)[number]): Promise<boolean> => {
    const { path, newPath } = edit;
    if (isLoopsOwn && landedSince.has(path)) return false;
    const isConflict = merge.conflicts.includes(path);
    const isBack = bringsIn(edit) && [...undoing.values()].some((undo) => bringsIn(undo) && undo.newPath === newPath);
    if (isBack && !merge.conflicts.includes(newPath)) return true;
    const undo = undoing.get(path);
    if (!undo || edit.status === 'A') return false;
    const lines = `${(await fileAt(root, merge.tree, path)) ?? ''}`.split('\n');
    const conflicted = isConflict ? conflictedLines(lines) : [];
    // Where git could only leave one side's file as it was, as with a binary or a deleted one, nothing merged cleanly.
    const isMixed = conflicted.includes(true) || [toOurs, toTheirs].every((side) => side.get(path)?.status === 'M');
    if (isConflict && !isMixed) return false;
    const isAsOnOtherSide = edit.newMode === undo.newMode && edit.newBlob === undo.newBlob && newPath === undo.newPath;
    if (isAsOnOtherSide && !isConflict) return true;
    if (undo.changesMode && edit.newMode === undo.newMode && undo.status !== 'D') return true;
    const [undone, edited] = [
      await hunksOf(root, merge.tree, other, undo),
      await hunksOf(root, merge.tree, step, edit),
    ];
    return losesLines({ lines, conflicted }, undone, edited, isLoopsOwn);
  };

  const lost: string[] = [];
  for (const edit of edits.values())
    for (const side of sides) if (await loses(edit, side)) lost.push(edit.path, edit.newPath);
  return [...new Set(lost)];
}
