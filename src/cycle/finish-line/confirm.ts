import { basename, extname } from 'node:path';
import { COMMITTED } from '../../cards/kinds.ts';
import { addFlakyCards } from '../../cards/sync.ts';
import { CheckResults } from '../../checks/results.ts';
import { checksIn } from '../../checks/run-checks.ts';
import { gain, measureScore, rounded, targetScore } from '../../checks/score.ts';
import type { TestCase } from '../../checks/test-report.ts';
import type { Finding } from '../../discovery/finding.ts';
import { failures } from '../../gate/test-results.ts';
import type { AtTip } from '../../landing/tip.ts';
import type { LoopState } from '../../ledger/state.ts';
import type { CriterionResult } from '../../loop/dod.ts';
import { runCriteria, scoreCriterion } from '../../loop/dod.ts';
import { setupMarker } from '../../loop/worker.ts';
import { InfraError } from '../../system/errors.ts';
import { statIfPresent } from '../../system/files.ts';
import { maskSecrets } from '../../system/secrets.ts';
import { phrase, renderTemplate } from '../../system/templates.ts';
import { clipStart, codeSpan, fenced, listSome, oneLine } from '../../system/text.ts';
import { GitWorkspace } from '../../workspace/git-workspace.ts';
import { withScratch } from '../../workspace/scratch/checkout.ts';
import type { Withheld } from '../../workspace/scratch/loans.ts';
import { loansFrom, pathsNamedBy } from '../../workspace/scratch/loans.ts';
import { redirectedEnv } from '../../workspace/scratch/redirect.ts';
import { tidyAfterChecks } from '../byproducts.ts';

/** How the DoD did on what is committed. */
export interface Confirmation {
  /** Where it failed: the card's words, and those of the doubt if that cannot be fixed. */
  fault?: { finding: Finding; doubt: string };
}

/** A new checkout may have to build all from nothing. */
const TIMEOUT_FACTOR = 3;
/** A new checkout has cold caches, so a score may be this much short of its goal there. */
const SCORE_SLACK = 0.1;

async function scoreThere(state: LoopState, results: CheckResults): Promise<CriterionResult[]> {
  const { score } = state.pin.settings;
  const target = score && state.score && targetScore(score, state.score.baseline);
  if (!score || target === undefined) return [];
  const reading = await measureScore(score, results);
  const slack = Math.max(
    Math.abs(target) * SCORE_SLACK,
    state.score?.noise ?? 0,
    'noise' in reading ? reading.noise : 0,
  );
  const passed = 'value' in reading && gain(score, target, reading.value) >= -slack;
  const output =
    'value' in reading ? `${rounded(reading.value)}` : maskSecrets(`${reading.problem}\n${reading.output}`);
  return scoreCriterion(state).map((result) => ({ ...result, passed, output }));
}

async function failuresOnCommit(
  tip: AtTip,
  workspace: GitWorkspace,
): Promise<{ failed: CriterionResult[]; failedTests: TestCase[]; withheld: Withheld }> {
  const { loop, worker } = tip;
  const state = loop.ledger.read();
  const { criteria, settings } = state.pin;
  const { root } = workspace;
  const commands = [...criteria.map(({ command }) => command), ...(settings.score ? [settings.score.run] : [])];
  const { loans, withheld } = await loansFrom(workspace, await tidyAfterChecks(tip), {
    named: pathsNamedBy(commands, root, settings.dir),
    since: Math.max(state.firstOpenedAt ?? Date.now(), statIfPresent(setupMarker(worker.store))?.mtimeMs ?? 0),
    prepared: worker.ref.kind === 'checkout' ? [] : state.byproducts,
  });
  return withScratch(workspace, tip.status.head, loans, async (path) => {
    const redirect = { from: [root, loop.root], to: path, dir: settings.dir, commands, home: root };
    const env = { ...worker.env, ...(await redirectedEnv(redirect, worker.env)) };
    const onCheck = (command: string): void => worker.onCheck?.(`${command}, on what is committed`);
    const pin = { ...state.pin, settings: { ...settings, checkTimeoutMs: settings.checkTimeoutMs * TIMEOUT_FACTOR } };
    const results = new CheckResults(pin, checksIn({ root: path, env, signal: worker.signal, onCheck }));
    const all = [...(await runCriteria(state, results)), ...(await scoreThere(state, results))];
    const failed = all
      .filter(({ passed }) => !passed)
      .map((result) => ({ ...result, output: result.output.replaceAll(`${path}/`, '') }));
    return { failed, withheld, failedTests: failures(results.known.get(settings.tests?.run ?? '')?.report) };
  }).catch((error) => {
    // Git may be unable to check the commit out anew, as where a filter needs a key. A clone would meet the same.
    if (!(error instanceof InfraError)) throw error;
    const failed = [{ command: commands[0] ?? '', passed: false, output: maskSecrets(error.message), durationMs: 0 }];
    return { failed, withheld, failedTests: [] };
  });
}

function faultOf(failed: CriterionResult[], { agents, persons }: Withheld): NonNullable<Confirmation['fault']> {
  const output = failed.map((result) => result.output).join('\n');
  // What the failure speaks of comes first.
  const listed = (paths: string[], most: number): string => {
    const isSpokenOf = (path: string): number => Number(output.includes(basename(path, extname(path))));
    return listSome(paths.toSorted((a, b) => isSpokenOf(b) - isSpokenOf(a)).map(codeSpan), most);
  };
  const commands = listSome(failed.map(({ command }) => codeSpan(oneLine(command, 120))));
  const values = {
    commands,
    agents: listed(agents, 12),
    persons: listed(persons, 12),
    output: fenced(clipStart(output.trim(), 1200)),
  };
  const title = phrase('card.committed.title');
  return {
    finding: {
      source: 'command',
      fingerprint: COMMITTED,
      title,
      body: renderTemplate('committed.md', values).trim(),
      files: [],
    },
    doubt: phrase('doubt.uncommitted', { commands, lacks: listed([...agents, ...persons], 5) }),
  };
}

/**
 * Runs a green DoD again on the commit alone, which is what the person gets. A failure counts only if a second
 * checkout fails too, and the working tree then passes once more. Undefined where the working tree has turned red.
 */
export async function confirmOnCommit(tip: AtTip): Promise<Confirmation | undefined> {
  const { loop, worker, results } = tip;
  if (!(worker.workspace instanceof GitWorkspace)) return {};
  const first = await failuresOnCommit(tip, worker.workspace);
  if (first.failed.length === 0) return {};
  const { failed, withheld } = await failuresOnCommit(tip, worker.workspace);
  if (failed.length === 0) {
    addFlakyCards(loop, first.failedTests);
    return {};
  }
  const commands = failed.filter(({ isScore }) => !isScore).map(({ command }) => command);
  for (const command of commands) results.forget(command);
  return (await results.all(commands)).every(({ passed }) => passed) ? { fault: faultOf(failed, withheld) } : undefined;
}
