import { mkdirSync, renameSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { switchTo, verifyTreeIsClean } from '../git/branch.ts';
import type { Loop } from '../loop/loop.ts';
import { freeWorkspaces } from '../runner/start/free-workspaces.ts';
import { cleanUpAloud, endRun, recoverDeadRunner, verifyNoRunner, withLeaseLock } from '../runner/start/lease.ts';
import { emptyExchanges } from '../runner/temporal/recall.ts';
import { ARCHIVE_FOLDER, HOME_FOLDER } from '../state/paths.ts';
import { besideStores } from '../state/store.ts';
import { RETRY, Refusal } from '../system/errors.ts';
import { statIfPresent, writeAtomic } from '../system/files.ts';
import { currentBranch, isAncestor, resolveCommit } from '../system/git.ts';
import { shellWord } from '../system/text.ts';
import { type Caller, verifyIsPerson } from './person.ts';
import { reportOf } from './views/report/report.ts';
import { reportMarkdown } from './views/report/report-markdown.ts';
import type { Status } from './views/status.ts';

export interface Farewell {
  archive: string;
  /** The branch that the checkout is on now. */
  branch: string | null;
  /** The run as Markdown, in the archive. */
  report: string;
  /** Null where the starting branch has all of the loop's commits. */
  merge: string | null;
  met: boolean;
  start_moved: Status['start_moved'];
  in_review: number;
  doubts: number;
}

const REPORT_FILE = 'REPORT.md';

function move(from: string, to: string): string {
  mkdirSync(dirname(to), { recursive: true });
  renameSync(from, to);
  return to;
}

async function returnToStart(loop: Loop): Promise<string | null> {
  const { branch: start, checkArtifacts } = loop.ledger.read();
  const tip = start && (await resolveCommit(loop.root, `refs/heads/${start.branch}`));
  if (!start || !tip) return null;
  if ((await currentBranch(loop.root)) === start.branch) {
    await verifyTreeIsClean(loop.root, checkArtifacts, 'Commit or stash them.', RETRY);
    if (!(await resolveCommit(loop.root, start.from)))
      throw new Refusal(`The starting branch ${start.from} is gone. Switch to another.`, RETRY);
    await switchTo(loop.root, start.from);
  }
  const merged = await isAncestor(loop.root, tip, start.from);
  if (tip === start.base || (merged && start.from !== start.branch)) return null;
  const elsewhere =
    (await currentBranch(loop.root)) !== start.from && (await resolveCommit(loop.root, `refs/heads/${start.from}`));
  return `${elsewhere ? `git switch ${shellWord(start.from)} && ` : ''}git merge ${shellWord(start.branch)}`;
}

/** Nothing is deleted: the anchor and the loop's private files are moved aside, and the branch and saved steps stay. */
export function finishLoop(loop: Loop, caller: Caller = 'command'): Promise<Farewell> {
  verifyIsPerson(loop, 'Finishing the loop', caller);
  return withLeaseLock(loop, async () => {
    const { anchor, project, repository, store } = loop;
    verifyNoRunner(loop);
    await cleanUpAloud(loop, async () => {
      await recoverDeadRunner(loop);
      await endRun(loop, 'sentinel', 'Finished by goal-loop finish.');
    });
    const merge = await returnToStart(loop);
    await cleanUpAloud(loop, () => emptyExchanges(loop));
    // One stamp for both archives, also where a kill comes between their moves.
    const stamp =
      loop.ledger.read().finishing ??
      new Date()
        .toISOString()
        .replace(/\D/g, '')
        .slice(0, 17)
        .replace(/^(\d{8})/, '$1-');
    loop.ledger.append({ type: 'finishing', stamp });
    await cleanUpAloud(loop, () => freeWorkspaces(loop, { all: true }));
    const report = await reportOf(loop);
    const { cards, doubts, met, start_moved } = report.status;
    writeAtomic(join(anchor, REPORT_FILE), reportMarkdown(report));
    // The store goes first: with it in place, an anchor that is gone would be restored.
    const archivedStore = repository && besideStores({ repository }, 'archive', project, stamp);
    // What has come into being since a first try goes inside that one's archive.
    if (archivedStore) move(store, statIfPresent(archivedStore) ? join(archivedStore, `${Date.now()}`) : archivedStore);
    const home = dirname(anchor);
    const archive = move(
      anchor,
      basename(home) === HOME_FOLDER ? join(home, ARCHIVE_FOLDER, `${project}-${stamp}`) : `${anchor}-${stamp}`,
    );
    const branch = (repository && (await currentBranch(loop.root))) ?? null;
    return {
      archive,
      report: join(archive, REPORT_FILE),
      branch,
      merge,
      met,
      start_moved,
      in_review: cards.review ?? 0,
      doubts,
    };
  });
}
