import { readFileSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import { snapshotDoubts } from '../../cards/doubts.ts';
import { isAboutScore } from '../../cards/kinds.ts';
import { cardSettingsOf, NO_CARD_SETTINGS } from '../../cards/settings.ts';
import { ownText } from '../../cards/text.ts';
import { errorsIn } from '../../checks/findings/diagnostics.ts';
import type { CheckResults } from '../../checks/results.ts';
import { readGoalText } from '../../config/documents.ts';
import type { Submission } from '../../gate/submission.ts';
import { isCode } from '../../gate/test-files/roles.ts';
import type { Loop } from '../../loop/loop.ts';
import { cardsOf } from '../../loop/loop.ts';
import { scoringOn } from '../../loop/score.ts';
import type { Worker } from '../../loop/worker.ts';
import { checkContext } from '../../loop/worker.ts';
import { statIfPresent } from '../../system/files.ts';
import { git, lineChanges, modeAt, sizeAt, splitNul } from '../../system/git.ts';
import { clipStart } from '../../system/text.ts';
import { lstatIfPresent } from '../../workspace/own/copies.ts';
import { patchedDependencies } from '../../workspace/patched-dependencies.ts';
import type { Step } from '../../workspace/workspace.ts';
import { startOfWork } from '../landing/start-of-work.ts';
import type { StepContext } from '../verdict.ts';
import { mayRepair } from '../verdict.ts';

/** Several rules read the same old file, which costs a process each time. */
const MOST_BYTES_KEPT = 4 << 20;

/** What a submission has where there is no turn behind it, as at the finish line. */
const NO_TURN = {
  cardSettings: NO_CARD_SETTINGS,
  select: undefined,
  report: undefined,
  account: '',
  task: () => '',
  questioned: [],
  mayRepair: false,
  touchedOwn: [],
  conflicts: [],
  unpushed: [],
  writtenByChecks: [],
  lineChanges: async () => [],
  storedSizes: async () => ({ old: 0, now: 0 }),
  isAboutScore: () => false,
  withOldCode: (work) => work(undefined),
  patchedDependencies: async () => [],
} satisfies Partial<Submission>;

async function isNewProject({ root, ledger }: Loop): Promise<boolean> {
  const { awaitedCommands, branch } = ledger.read();
  if (!awaitedCommands || !branch) return false;
  const files = splitNul(await git(root, ['ls-tree', '-r', '-z', '--name-only', branch.base]));
  return !files.some((path) => isCode(path));
}

/** A worker's files as the gate sees them. `commitOf` says where a file's old form is. */
export function submissionOfFiles(
  loop: Loop,
  worker: Worker,
  { changes, before, after }: Pick<Submission, 'changes' | 'before' | 'after'>,
  commitOf: (path: string) => string,
): Submission {
  const { workspace } = worker;
  const state = loop.ledger.read();
  const { flaky, score, best, wroteTests, doubtSubjects, frozen } = state;
  const oldFiles = new Map<string, Buffer | undefined>();
  let bytesKept = 0;
  return {
    ...NO_TURN,
    ...{ frozen, changes, before, after },
    inGit: workspace.inGit,
    isNewProject: () => isNewProject(loop),
    trackedFiles: async () => splitNul(await git(workspace.root, ['ls-files', '-z'])),
    flaky,
    mostPassing: best?.passing,
    score,
    wroteTests,
    doubtedLines: Object.values(doubtSubjects).flatMap(({ about }) => about.filter(({ line }) => line)),
    doubtedSnapshots: snapshotDoubts(state).flatMap(({ paths }) => paths),
    startFile: async (path) => workspace.fileAt(await startOfWork(loop, commitOf(path)), path),
    proofs: () => loop.board.list().cards.flatMap((card) => cardSettingsOf(card, state).verify ?? []),
    provingTests: () => Object.values(state.cards).flatMap(({ provingTests = [] }) => provingTests),
    errorsOf: (result) => errorsIn(result, checkContext(worker, frozen)),
    async oldFile(path) {
      const content = oldFiles.has(path) ? oldFiles.get(path) : await workspace.fileAt(commitOf(path), path);
      if (!oldFiles.has(path) && bytesKept < MOST_BYTES_KEPT) {
        oldFiles.set(path, content);
        bytesKept += content?.length ?? 0;
      }
      return content;
    },
    newEntry(path) {
      const file = join(workspace.root, path);
      const stats = lstatIfPresent(file);
      return stats && { size: stats.size, link: stats.isSymbolicLink() ? readlinkSync(file) : undefined };
    },
    oldMode: (path) => modeAt(workspace.root, commitOf(path), path),
    newFile(path) {
      const file = join(workspace.root, path);
      return statIfPresent(file)?.isFile() ? readFileSync(file) : undefined;
    },
  };
}

export function submissionOfStep(context: StepContext, step: Step, after: CheckResults): Submission {
  const { loop, worker, open, start, turn } = context;
  const { frozen, cardSettings, select, questioned } = open;
  const { root } = worker.workspace;
  const { changes, touchedOwn, unpushed = [], tree } = step;
  const { report, said = '' } = turn;
  const begun = new Date((loop.ledger.read().pending[worker.id] ?? open).openedAt);
  return {
    ...submissionOfFiles(loop, worker, { changes, before: start.before, after }, () => start.base),
    ...{
      frozen,
      cardSettings,
      select: select?.paths,
      report,
      questioned,
      touchedOwn,
      unpushed,
      conflicts: start.conflicts,
    },
    account: [...new Set([report?.tried, report?.summary, clipStart(said, 300)])].filter(Boolean).join(' '),
    mayRepair: mayRepair(context),
    task: () => [readGoalText(loop.anchor), open.title, ...cardsOf(loop, open).map(ownText)].join('\n'),
    lineChanges: () => lineChanges(root, start.base, tree),
    storedSizes: async (path) => ({ old: await sizeAt(root, start.base, path), now: await sizeAt(root, tree, path) }),
    isAboutScore: () => isAboutScore(loop.ledger.read(), cardsOf(loop, open)[0]),
    withOldCode: async (work) => work(await scoringOn(context, start.base)),
    // The checks never see what an agent does to the packages of a private workspace.
    patchedDependencies: async () =>
      worker.ref.kind === 'checkout' ? patchedDependencies(root, start.ignored, begun, worker.store) : [],
  };
}
