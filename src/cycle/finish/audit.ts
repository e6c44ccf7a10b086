import { isClosed } from '../../cards/kinds.ts';
import type { Move } from '../../cards/moves.ts';
import { onCard, record } from '../../cards/moves.ts';
import { earlierEdits } from '../../gate/doubts/earlier-edits.ts';
import { baselineOf, checkCommands } from '../../loop/step-start.ts';
import type { LoopState } from '../../state/state.ts';
import { git, splitNul } from '../../system/git.ts';
import { phrase } from '../../system/templates.ts';
import type { Change } from '../../workspace/workspace.ts';
import { submissionOfFiles } from '../judging/submission.ts';
import { CYCLE_TRAILER } from '../landing/commit-message.ts';
import type { AtTip } from '../landing/tip.ts';

/** The checks' files that the loop edited, and all that was added since. One that the person has edited is theirs again. */
async function changesToAudit(root: string, origins: LoopState['origins']): Promise<Change[]> {
  const changes: Change[] = [];
  const added = new Set<string>();
  const log = (commit: string, flags: string[], ...paths: string[]): Promise<string> =>
    git(root, ['--literal-pathspecs', 'log', '--ignore-missing', ...flags, `${commit}..HEAD`, '--', ...paths]);
  for (const [path, { commit }] of Object.entries(origins)) {
    const byPerson = await log(commit, ['-1', '--format=%H', '--invert-grep', `--grep=^${CYCLE_TRAILER}:`], path);
    if (byPerson === '') changes.push({ path, kind: 'modified' });
  }
  for (const commit of new Set(Object.values(origins).map(({ commit }) => commit))) {
    const names = await log(commit, ['-z', '--format=', '--name-only', '--no-renames', '--diff-filter=A']);
    for (const path of splitNul(names)) if (!Object.hasOwn(origins, path)) added.add(path);
  }
  return [...changes, ...[...added].map((path): Change => ({ path, kind: 'added' }))];
}

/** Edits to tests that were kept without a doubt are looked at once more, together. */
export async function planAudit({ loop, worker, results }: AtTip): Promise<Move[]> {
  const { origins, frozen } = loop.ledger.read();
  if (Object.keys(origins).length === 0) return [];
  const changes = await changesToAudit(worker.workspace.root, origins);
  const files = { changes, before: await baselineOf(worker, results, checkCommands(frozen)), after: results };
  const doubts = await earlierEdits(submissionOfFiles(loop, worker, files, (path) => origins[path]?.commit ?? 'HEAD'));
  const audited = record({ type: 'audited' });
  if (doubts.length === 0) return [audited];
  const editors = Object.values(origins).map(({ card }) => card);
  const waiting = loop.board.list().cards.find((card) => editors.includes(card.id) && !isClosed(card));
  const about = changes.filter(({ kind }) => kind === 'modified').map(({ path }) => ({ path }));
  // The first of the origins is the oldest.
  const base = Object.values(origins)[0]?.commit ?? 'HEAD';
  const edits = ['--literal-pathspecs', 'log', '-1', '--format=%H', '--', ...about.map(({ path }) => path)];
  const commit = await git(worker.workspace.root, edits);
  const moves = onCard(waiting, { title: phrase('card.audit.title'), status: 'review' }, (id) => [
    record({ type: 'doubted', card: id, doubts, commit, ground: { base, about } }),
    { kind: 'note', id, note: doubts.map((doubt) => `Doubt: ${doubt}`).join('\n') },
  ]);
  return [...moves, audited];
}
