import { join } from 'node:path';
import { DEFAULT_SETTINGS } from '../../config/settings.ts';
import { Committer, identityFor, verifySigningWorks } from '../../git/commit/committer.ts';
import { dirtyFiles } from '../../git/status.ts';
import { verifyNothingIsUnderWay } from '../../git/under-way.ts';
import type { Loop } from '../../loop/loop.ts';
import { stepsInFlight } from '../../state/state.ts';
import { statIfPresent } from '../../system/files.ts';
import { git, tryGit } from '../../system/git.ts';
import { findProgram } from '../../system/installation.ts';
import { findRepository, type Repository } from '../../system/repository.ts';
import { listSome, oneLine, shellWord } from '../../system/text.ts';
import { type Diagnosis, fault, faultsOf, ok, warning } from './diagnosis.ts';
import { worksInCheckout } from './workspaces.ts';

/** No git command that is still alive holds the index for this long. */
const STALE_LOCK_MS = 10 * 60_000;

async function* examineCheckout({ root, gitDir }: Repository, loops: Loop[]): AsyncGenerator<Diagnosis> {
  const lock = join(gitDir, 'index.lock');
  if (Date.now() - (statIfPresent(lock)?.mtimeMs ?? Date.now()) > STALE_LOCK_MS)
    yield fault('git', 'An old lock blocks every commit.', `If no git command is running: rm ${shellWord(lock)}`);
  const states = loops.map(({ ledger }) => ledger.read());
  if (states.flatMap(stepsInFlight).some(({ workspace }) => workspace.kind === 'checkout')) return;
  const checkArtifacts = new Set(states.flatMap((state) => state.checkArtifacts));
  const dirty = (await dirtyFiles(root)).filter((path) => !checkArtifacts.has(path));
  if (dirty.length === 0) return;
  const changes = `You have uncommitted changes in ${listSome(dirty)}`;
  yield loops.some(worksInCheckout)
    ? warning(
        'git',
        `${changes}, so a loop that works in this checkout will not start.`,
        'Commit or stash them, or use goal-loop run --worktree or --include-dirty.',
      )
    : warning(
        'git',
        `${changes}. A run starts without them, and so do the checks here.`,
        'If the loop needs them, commit them, or use goal-loop run --include-dirty.',
      );
}

async function* examineCommits(root: string, signal: AbortSignal): AsyncGenerator<Diagnosis> {
  if (Object.keys(await identityFor(root)).length > 0)
    yield warning(
      'git',
      "git does not know who you are, so the commits will be in goal-loop's name.",
      'Set user.name and user.email with git config.',
    );
  const limits = { timeoutMs: DEFAULT_SETTINGS.checkTimeoutMs, signal };
  const signing = await faultsOf('git', () => verifySigningWorks(root, limits));
  yield* signing;
  if (signing.length === 0 && (await tryGit(root, ['config', '--bool', 'commit.gpgsign'])).stdout.trim() === 'true')
    yield ok('git', 'Commits are signed without a prompt.');
  const hooks = await new Committer(root, () => limits).hooks();
  if (hooks.length > 0) yield ok('git', `Each commit goes through these git hooks: ${hooks.join(', ')}.`);
}

export async function* examineGit(folder: string, loops: Loop[], signal: AbortSignal): AsyncGenerator<Diagnosis> {
  if (!findProgram('git')) return yield fault('git', 'git is not on PATH.', 'Install git.');
  const repository = findRepository(folder);
  if (!repository)
    return yield warning(
      'git',
      'This folder is not in git, so a step can be neither committed nor undone.',
      'Run git init, and make a first commit.',
    );
  const { root } = repository;
  const usable = await tryGit(root, ['rev-parse', '--show-toplevel']);
  if (usable.exitCode !== 0)
    return yield fault('git', oneLine(usable.output, 600), `Fix what git reports, until git status works in ${root}.`);
  yield ok('git', `${await git(root, ['--version'])}, in ${root}`);
  if (loops.some(worksInCheckout)) yield* await faultsOf('git', () => verifyNothingIsUnderWay(repository));
  yield* examineCheckout(repository, loops);
  yield* examineCommits(root, signal);
}
