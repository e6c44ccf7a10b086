import { git, resolveCommit, splitNul } from '../../system/git.ts';
import { listSome, shellWord } from '../../system/text.ts';
import { coveredBy, stampOf } from '../../workspace/file-stamps.ts';
import type { Step, TreeAtStart } from '../../workspace/workspace.ts';
import type { Lander } from '../commit/land.ts';
import { commitsElsewhere, lastMover, personsHead } from '../reflog.ts';

const SUBMODULE_MODE = '160000';

/** Whether commits that were made during the step hold an ignored file, which no ref of the loop may lead to. */
export async function holdsIgnored(
  root: string,
  { base, ignored }: Pick<TreeAtStart, 'base' | 'ignored'>,
  commit: string,
): Promise<boolean> {
  const log = ['log', '--no-show-signature', '--format=', '--name-only', '--no-renames', '-m', '-z'];
  return splitNul(await git(root, [...log, `${base}..${commit}`, '--'])).some(coveredBy(ignored));
}

/** Apart from the step, so that getting the step back does not stumble over them. */
async function saveTouched(lander: Lander, { base }: TreeAtStart, { touchedOwn }: Step, name: string): Promise<void> {
  const { root, index } = lander;
  const paths = touchedOwn.filter((path) => !['missing', 'folder'].includes(stampOf(root, path)));
  if (paths.length === 0) return;
  await index.load(base);
  const tree = await index.stage(paths.map((path) => ({ path, kind: 'added' })));
  const ref = await lander.saveTree(name, tree, [base]);
  const example = shellWord(`${ref}:${paths[0]}`);
  lander.notice(
    `Your uncommitted ${listSome(paths)} changed during the cycle. That version is saved: git show ${example}`,
  );
}

/** Keeps the step as a commit on its base. What the agent committed itself is the second parent. */
export async function saveStep(
  lander: Lander,
  start: TreeAtStart,
  step: Step,
  name: string,
): Promise<string | undefined> {
  const { root } = lander;
  const { head } = step.status;
  const committed = head !== start.base && /^\w+$/.test(head) && !(await holdsIgnored(root, start, head));
  const parents = committed ? [start.base, head] : [start.base];
  const ref = step.changes.length > 0 || committed ? await lander.saveTree(name, step.tree, parents) : undefined;
  await saveTouched(lander, start, step, name);
  return ref;
}

/** An agent may commit and then leave the branch. The gate has not seen those commits, so they are saved and taken off. */
export async function takeBackBranch(lander: Lander, start: TreeAtStart, branch: string, name: string): Promise<void> {
  const { root } = lander;
  const { base } = start;
  const ref = `refs/heads/${branch}`;
  const tip = await resolveCommit(root, ref);
  if (!tip || tip === base || (await lastMover(root, ref)) !== 'loop' || (await personsHead(root, base, ref))) return;
  if (!(await holdsIgnored(root, start, tip))) await lander.saveTree(name, tip, [base, tip]);
  await git(root, ['update-ref', '-m', 'goal-loop', ref, base, tip]);
}

/** A version of a file that is staged and nowhere else would go with the index. */
export async function saveStaged(lander: Lander, { base, ignored }: TreeAtStart, name: string): Promise<void> {
  const { root, index } = lander;
  if (!index.realWasTouched) return;
  const diff = async (...args: string[]): Promise<string[]> =>
    splitNul(await git(root, ['diff', '--no-renames', '-z', ...args], { env: { GIT_OPTIONAL_LOCKS: '0' } }));
  const fields = await diff('--cached', '--raw', '--no-abbrev', '--diff-filter=AMT', base, '--');
  if (fields.length === 0) return;
  const [differs, isIgnored] = [new Set(await diff('--name-only')), coveredBy(ignored)];
  const entries = fields.flatMap((field, at) => {
    const [, mode = '', , id = ''] = field.split(' ');
    const path = fields[at + 1] ?? '';
    return at % 2 === 0 && differs.has(path) && !isIgnored(path) && mode !== SUBMODULE_MODE ? [{ mode, id, path }] : [];
  });
  if (entries.length === 0) return;
  await index.load(base);
  const ref = await lander.saveTree(`${name}-staged`, await index.stageObjects(entries), [base]);
  const paths = entries.map(({ path }) => path);
  const example = shellWord(`${ref}:${paths[0]}`);
  lander.notice(`What was staged of ${listSome(paths)} differed from the file, and is saved: git show ${example}`);
}

/** Says where the agent left commits outside its step. One that is on no branch gets a ref. */
export async function saveCommitsElsewhere(lander: Lander, start: TreeAtStart, cycle: number): Promise<string[]> {
  const { root } = lander;
  const notes: string[] = [];
  for (const commit of await commitsElsewhere(
    root,
    cycle,
    start.at ?? 0,
    start.branch ? `refs/heads/${start.branch}` : 'HEAD',
  )) {
    // A private workspace's branches go with it.
    const holders = ['for-each-ref', '--format=%(refname:short)', '--contains', commit, 'refs/heads'];
    const branches = start.branch === undefined ? '' : await git(root, holders);
    const needsRef = branches === '' && !(await holdsIgnored(root, start, commit));
    const place = needsRef
      ? await lander.saveTree(`${cycle}-elsewhere`, commit, [commit])
      : listSome(branches.split('\n'));
    notes.push(
      `The agent left the commit ${commit.slice(0, 7)} outside its step, on ${place || 'no branch'}. No check has seen it.`,
    );
  }
  return notes;
}
