import { dirname, extname, join } from 'node:path';
import { isCode, isSettings, isSnapshot, looksLikeFixture, looksLikeTest } from '../../gate/test-files/roles.ts';
import type { Loop } from '../../loop/loop.ts';
import type { Worker } from '../../loop/worker.ts';
import { readBytes } from '../../system/files.ts';
import { pathMatcher } from '../../system/patterns.ts';
import { coveredBy, isBuildOutput, writtenBetween } from '../../workspace/file-stamps.ts';
import { trackedFolders } from '../../workspace/folders.ts';
import type { Change, TreeStatus, Write } from '../../workspace/workspace.ts';
import type { AtTip } from '../landing/tip.ts';

const OUTPUT_FOLDER = /^(.*?\/)??(coverage|test-results|playwright-report|dist|target|\.?tmp|logs)\//;
const OUTPUT_NAME = /generated|coverage|report|result|\bgen\b/i;
const PROSE = /\.(md|mdx|txt|rst|adoc)$/i;
const SAYS_GENERATED = /generated|do not edit/i;

/** Whether a tracked file is of a kind that people save, as an editor's autosave does during any run of the checks. */
function isWrittenByHand(root: string, path: string): boolean {
  if (!(isCode(path) || PROSE.test(path)) || OUTPUT_FOLDER.test(path) || OUTPUT_NAME.test(path)) return false;
  return !SAYS_GENERATED.test(readBytes(join(root, path), 0, 1000).toString());
}

/**
 * Sorts what was written while the checks ran into the checks' own output, which the ledger remembers, and edits,
 * which it returns. A tracked file may be the person's save, so it is output only if a second run (`suspects`)
 * writes it again. Code that the agent wrote is never output, however often a formatter rewrites it. Nor is a file
 * that says what passing means: a step must not get the checks to rewrite what they compare with.
 */
export async function noteCheckArtifacts(
  loop: Loop,
  { workspace, ref }: Worker,
  written: Write[],
  step: Change[],
  suspects: string[],
): Promise<{ edits: string[]; learned: boolean }> {
  const { checkArtifacts, frozen } = loop.ledger.read();
  const isKnown = coveredBy(checkArtifacts);
  const agents = new Map(step.map(({ path, kind }) => [path, kind]));
  const isOwnCode = (path: string): boolean => agents.has(path) && isCode(path);
  const isNewOutput = ({ path }: Write): boolean => {
    const steers = looksLikeTest(path) || (step.length > 0 && (isSettings(path) || /(^|\/)conftest\.py$/.test(path)));
    return !isOwnCode(path) && (!steers || OUTPUT_FOLDER.test(path) || isBuildOutput(path));
  };
  /** A folder stands for its files where it has such a name, or where each run puts new ones there. */
  const folderOf = (path: string): string | undefined => {
    const own = `${dirname(path)}/`;
    const recurs =
      own !== './' && checkArtifacts.some((known) => `${dirname(known)}/` === own && extname(known) === extname(path));
    const folder = OUTPUT_FOLDER.exec(path)?.[0] ?? (recurs ? own : undefined);
    const isSource = (change: Change): boolean =>
      change.path.startsWith(folder ?? '') && !written.some((write) => write.path === change.path);
    return folder && !(step.some(isSource) && !isBuildOutput(folder)) ? folder : undefined;
  };
  const isTrackedOutput = ({ path, same }: Write): boolean => {
    if (!suspects.includes(path) || isOwnCode(path) || (same && agents.has(path))) return false;
    if (looksLikeTest(path) || isSnapshot(path) || isSettings(path)) return false;
    if (ref.kind === 'checkout' && isWrittenByHand(workspace.root, path)) return false;
    return step.length === 0 || !(looksLikeFixture(path) || pathMatcher(frozen.settings.protect)(path));
  };
  const outputs = new Map<string, string | undefined>();
  const edits: string[] = [];
  for (const write of written) {
    const { path, kind, same } = write;
    const untracked = kind === 'added' || agents.get(path) === 'added';
    if (untracked ? isKnown(path) : checkArtifacts.includes(path)) continue;
    if (untracked ? isNewOutput(write) : isTrackedOutput(write))
      outputs.set(path, untracked ? folderOf(path) : undefined);
    else if (!same) edits.push(path);
  }
  const folders = [...outputs.values()].flatMap((folder) => folder ?? []);
  const tracked = workspace.inGit ? await trackedFolders(workspace.root, folders) : new Set();
  const paths = new Set([...outputs].map(([path, folder]) => (folder && !tracked.has(folder) ? folder : path)));
  if (paths.size > 0) loop.ledger.append({ type: 'byproducts', paths: [...paths] });
  return { edits, learned: paths.size > 0 };
}

/** Learns what the checks wrote at the tip, and returns the files as they are once that is put back. */
export async function tidyAfterChecks({ loop, worker, results, status }: AtTip): Promise<TreeStatus> {
  if (worker.ref.kind === 'private') {
    // An agent that runs the checks itself makes the same files, which must not join its step.
    await noteCheckArtifacts(loop, worker, results.wrote?.files.filter(({ kind }) => kind === 'added') ?? [], [], []);
    return status;
  }
  if (results.ran === 0) return status;
  const tidy = (): Promise<TreeStatus> => worker.workspace.tidy(loop.ledger.read().checkArtifacts);
  const after = await tidy();
  const { edits } = await noteCheckArtifacts(loop, worker, writtenBetween(status, after), [], []);
  if (edits.length === 0) return after;
  await results.afresh().all([...results.known.keys()]);
  await noteCheckArtifacts(loop, worker, writtenBetween(after, await tidy()), [], edits);
  return tidy();
}
