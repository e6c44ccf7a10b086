import { reviewFacts } from '../../app/views/review/review.ts';
import type { BranchCommit } from '../../app/views/work.ts';
import { isClosed, openDoubts } from '../../cards/kinds.ts';
import { labelOf } from '../../cards/label.ts';
import type { Move } from '../../cards/moves.ts';
import { record } from '../../cards/moves.ts';
import { personsWords, withoutForgeCommands } from '../../cycle/landing/forge-commands.ts';
import { startOfWork } from '../../cycle/landing/start-of-work.ts';
import type { Loop } from '../../loop/loop.ts';
import { changedPaths, git, splitNul } from '../../system/git.ts';
import { phrase } from '../../system/templates.ts';
import { listSome, oneLine } from '../../system/text.ts';

/* A push cannot be taken back. What it would publish, or set off, waits for the person's approval of its card. */

const CI_FILE =
  /^(\.github\/(workflows|actions)|\.circleci|\.buildkite|\.woodpecker|\.(gitea|forgejo)\/workflows)\/|^(\.gitlab-ci|\.travis|\.drone|\.?appveyor|\.cirrus|azure-pipelines|bitbucket-pipelines)\.ya?ml$|^Jenkinsfile$/i;

/** A commit of the loop's that the remote lacks. */
interface Unpushed {
  commit: BranchCommit;
  message: string;
  /** The doubts that the gate had about its step. */
  doubts: string[];
  /** The CI files in which the branch differs from what the remote has. */
  ciFiles: string[];
}

interface Risk {
  doubt: string;
  /** Where the doubt goes once these files are as they were. */
  files?: string[];
}

const isAboutKey = (doubt: string): boolean => doubt.includes(phrase('hazard.test-secret', { files: '' }).trim());

function risksOf(loop: Loop, { commit: { id, files, cards }, message, doubts, ciFiles }: Unpushed): Risk[] {
  const commit = id.slice(0, 7);
  const changed = files.filter((file) => ciFiles.includes(file));
  const isPlain = (persons: string): boolean => withoutForgeCommands(message, persons) === message;
  const actsOnForge = !isPlain('') && !isPlain(personsWords(loop, cards));
  return [
    doubts.some(isAboutKey) && { doubt: phrase('doubt.key-in-history', { commit }) },
    changed.length > 0 && { doubt: phrase('doubt.ci-file', { commit, files: listSome(changed) }), files: changed },
    actsOnForge && {
      doubt: phrase('doubt.forge-command', { commit, message: oneLine(message.slice(id.length), 100) }),
    },
  ].flatMap((risk) => risk || []);
}

/** By id. A commit that was reverted since is among them, since a push takes it along. */
async function unpushedMessages(root: string, tip: string, onRemote: string[]): Promise<Map<string, string>> {
  const log = await git(root, ['log', '-z', '--no-show-signature', '--format=%H %B', tip, '--not', ...onRemote, '--']);
  return new Map(splitNul(log).map((block) => [block.slice(0, block.indexOf(' ')), block]));
}

/** The moves that put each risk to the person as a doubt, and the cards that hold the push back. `onRemote` are the commits that are there. */
export async function weighRisks(
  loop: Loop,
  tip: string,
  onRemote: string[],
): Promise<{ moves: Move[]; holding: number[] }> {
  const { cards, state, work } = await reviewFacts(loop);
  const history = loop.ledger.history();
  const messages = await unpushedMessages(loop.root, tip, onRemote);
  const start = await startOfWork(loop, tip);
  const ciFiles = [...(await changedPaths(loop.root, start, tip))].filter((path) => CI_FILE.test(path));
  const isAboutCi = (doubt: string): boolean => ciFiles.some((path) => doubt.includes(path));
  const holding = new Set(cards.flatMap((card) => (openDoubts(card, state).some(isAboutCi) ? card.id : [])));
  const moves: Move[] = [];
  for (const commit of [...(work.commits ?? []), ...work.reverted.values()].filter(({ id }) => messages.has(id))) {
    const at = history.findLastIndex((entry) => entry.type === 'verdict' && entry.cycle === commit.cycle);
    const judged = history[at];
    const card =
      cards.find(({ id }) => id === commit.cards[0]) ??
      cards.find((each) => commit.cycle && labelOf(each).cycle === commit.cycle);
    if (!card || judged?.type !== 'verdict') continue;
    const isApproved = history.slice(at).some((entry) => entry.type === 'approved' && entry.card === card.id);
    if (isApproved || (isClosed(card) && !state.cards[card.id]?.closedInCycle)) continue;
    for (const { doubt, files } of risksOf(loop, {
      commit,
      message: messages.get(commit.id) ?? '',
      doubts: judged.verdict.doubts,
      ciFiles,
    })) {
      holding.add(card.id);
      const ground = files && { base: start, about: files.map((path) => ({ path })) };
      if (!openDoubts(card, state).includes(doubt))
        moves.push(record({ type: 'doubted', card: card.id, doubts: [doubt], ground }));
    }
  }
  return { moves, holding: [...holding] };
}
