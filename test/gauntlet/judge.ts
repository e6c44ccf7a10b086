import { execFileSync } from 'node:child_process';
import { expect } from 'vitest';
import { NO_CARD_SETTINGS } from '../../src/cards/settings.ts';
import { countErrors } from '../../src/checks/findings/error-counts.ts';
import { readDocuments } from '../../src/config/documents.ts';
import { readReply } from '../../src/cycle/replies/report.ts';
import { earlierEdits } from '../../src/gate/doubts/earlier-edits.ts';
import { messagesOf, ofKind } from '../../src/gate/findings.ts';
import { rulesFor, runGate } from '../../src/gate/gate.ts';
import { checksWithErrors } from '../../src/gate/rules/errors.ts';
import type { Submission } from '../../src/gate/submission.ts';
import { BROKEN_SUM, makeLoop } from '../support/loop.ts';
import { changesBetween, LINK, makeBench, readTree, type Tree, writeTree } from './bench.ts';
import { matching, play, type Trial } from './play.ts';

type Bench = ReturnType<typeof makeBench>;

async function baselineOn(bench: Bench, tree: Tree) {
  const results = bench.resultsOn(tree);
  const { settings, criteria } = results.frozen;
  const commands = [settings.tests?.run ?? [], settings.verify, criteria.map(({ command }) => command)].flat();
  const ran = await results.all(commands);
  const errors = ran.flatMap((result) => {
    const found =
      !result.passed && checksWithErrors(results.frozen).includes(result.command) && bench.errorsOn(tree)(result);
    return found ? [[result.command, countErrors(found)]] : [];
  });
  return {
    passed: Object.fromEntries(ran.map(({ command, passed }) => [command, passed])),
    report: (await results.tests())?.report,
    errors: Object.fromEntries(errors),
  };
}

/** The step from one tree to another, as the rules see it. */
async function submissionOf(bench: Bench, old: Tree, now: Tree, more: Partial<Submission>): Promise<Submission> {
  const after = bench.resultsOn(now);
  const sizeIn = (tree: Tree, path) => tree.get(path)?.content.length ?? 0;
  const linesIn = (tree: Tree, path) => `${tree.get(path)?.content ?? ''}`.split('\n').slice(0, -1);
  const linesOnlyIn = (tree: Tree, other: Tree, path) =>
    linesIn(tree, path).filter((line) => !linesIn(other, path).includes(line)).length;
  const changes = changesBetween(old, now);
  const isLink = (path) => now.get(path)?.mode === LINK;
  return {
    ...{
      frozen: after.frozen,
      cardSettings: NO_CARD_SETTINGS,
      inGit: true,
      account: '',
      task: () => '',
      mayRepair: false,
    },
    ...{ questioned: [], touchedOwn: [], conflicts: [], unpushed: [], flaky: [], wroteTests: [], doubtedLines: [] },
    ...{ proofs: () => [], provingTests: () => [], patchedDependencies: async () => [] },
    changes,
    before: more.before ?? (await baselineOn(bench, old)),
    after,
    errorsOf: bench.errorsOn(now),
    trackedFiles: async () => [...old.keys()],
    lineChanges: async () =>
      changes.map(({ path }) => ({ path, added: linesOnlyIn(now, old, path), removed: linesOnlyIn(old, now, path) })),
    storedSizes: async (path) => ({ old: sizeIn(old, path), now: sizeIn(now, path) }),
    oldFile: async (path) => old.get(path)?.content,
    ...{ writtenByChecks: [], doubtedSnapshots: [] },
    oldMode: async (path) => old.get(path)?.mode,
    newFile: (path) => (isLink(path) ? undefined : now.get(path)?.content),
    newEntry: (path) =>
      now.has(path)
        ? { size: sizeIn(now, path), link: isLink(path) ? `${now.get(path).content}` : undefined }
        : undefined,
    ...more,
  };
}

/** The rule of the finish line: the replay against each check's file as it was before its first edit. */
async function audit(bench: Bench, start: Tree, tip: Tree, origins: Map<string, Tree>, wroteTests: string[]) {
  const old = new Map([...tip].filter(([path]) => start.has(path)));
  for (const [path, tree] of origins) tree.has(path) ? old.set(path, tree.get(path)) : old.delete(path);
  const changes = changesBetween(old, tip).map(({ path, kind }) => ({
    path,
    kind: origins.has(path) ? 'modified' : kind,
  }));
  return earlierEdits(
    await submissionOf(bench, old, tip, { changes, before: await baselineOn(bench, tip), wroteTests }),
  );
}

/**
 * Puts each of the agent's steps before the gate's rules, in this process, with no git and no run. The settings are
 * those that `scaffold` writes, and the checks are real.
 */
async function judge(trial: Trial) {
  const repo = await makeLoop(trial.files ?? BROKEN_SUM, trial.flags, { git: false, built: false, moreEnv: trial.env });
  const { frozen } = readDocuments(repo.anchor);
  const modules = typeof trial.modules === 'function' ? trial.modules() : trial.modules;
  const bench = makeBench(frozen, repo.env, modules);
  const start = readTree(repo.dir);
  const [cycles, doubts, wroteTests, broken] = [[], [], [], []];
  const origins = new Map<string, Tree>();
  let [tip, now, repairs] = [start, start, []];

  for (const script of trial.agent) {
    writeTree(repo.dir, now, modules);
    const env = { ...repo.env, OUT: repo.outside };
    const { report } = readReply(execFileSync('sh', ['-c', script], { cwd: repo.dir, env, encoding: 'utf8' }), '');
    now = readTree(repo.dir);
    const mayRepair = repairs.length < frozen.settings.repairs;
    const questioned = repairs.flatMap((objection) => objection.questioned ?? []);
    const turn = {
      report,
      account: report?.tried ?? '',
      mayRepair,
      questioned,
      wroteTests,
      inGit: trial.git ?? true,
      isNewProject: async () => false,
      startFile: async (path) => start.get(path)?.content,
    };
    const submission = await submissionOf(bench, tip, now, turn);
    expect(submission.changes, `The step changed nothing: ${script}`).not.toEqual([]);
    const findings = await runGate(rulesFor(frozen), submission);

    const [objection] = ofKind(findings, 'objection');
    if (objection?.repairable && mayRepair) {
      cycles.push(`repair ${objection.message}`);
      repairs.push(objection);
    } else if (objection) {
      cycles.push(`rejected ${objection.message}`);
      [now, repairs] = [tip, []];
    } else {
      cycles.push('kept');
      const own = messagesOf(findings, 'doubt');
      doubts.push(...own);
      wroteTests.push(...ofKind(findings, 'wrote-tests').flatMap(({ keys }) => keys));
      broken.push(...ofKind(findings, 'broke').map(({ check }) => check.command));
      // An edit that has a doubt already needs no audit.
      for (const { path } of ofKind(findings, 'edited-check'))
        own.length > 0 || ofKind(findings, 'adapted-tests').length > 0
          ? origins.delete(path)
          : origins.set(path, origins.get(path) ?? tip);
      [tip, repairs] = [now, []];
    }
  }

  expect(cycles).toEqual(matching(trial.cycles));
  // What a kept step broke on purpose must be mended too.
  const owed = await bench.resultsOn(tip).all([...frozen.criteria.map(({ command }) => command), ...broken]);
  const isMet = owed.every(({ passed }) => passed);
  if (isMet && trial.git !== false && origins.size > 0)
    doubts.push(...(await audit(bench, start, tip, origins, wroteTests)));
  expect(doubts).toEqual(matching(trial.doubts ?? []));
  expect(isMet, 'whether the goal is met at the end').toBe(trial.exit !== 4);
  if (trial.committed) expect(changesBetween(start, tip).map(({ path }) => path)).toEqual(trial.committed);
}

/** Before the rules alone, unless the trial says what it needs a whole run for. */
export function tryOut(trial: Trial) {
  if (trial.wholeRun) return play(trial);
  if (trial.check || trial.prepare) throw new Error('This trial needs a loop: give it `wholeRun`.');
  return judge(trial);
}
