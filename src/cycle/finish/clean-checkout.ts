import { basename, extname, join } from 'node:path';
import { COMMITTED } from '../../cards/kinds.ts';
import { applyMoves } from '../../cards/moves.ts';
import { cardsForFlakyTests } from '../../cards/new-cards.ts';
import { excerptOf } from '../../checks/findings/excerpt.ts';
import type { Finding } from '../../checks/findings/finding.ts';
import type { TestCase } from '../../checks/test-report.ts';
import { failures } from '../../gate/test-results.ts';
import { dirtyFiles } from '../../git/status.ts';
import type { CriterionResult } from '../../loop/dod.ts';
import { runCriteria } from '../../loop/dod.ts';
import { otherCopy, resultsIn } from '../../loop/other-versions.ts';
import { scoreCriterion } from '../../loop/score.ts';
import type { Worker } from '../../loop/worker.ts';
import type { LoopState } from '../../state/state.ts';
import { InfraError } from '../../system/errors.ts';
import { maskSecrets } from '../../system/secrets.ts';
import { phrase, renderTemplate } from '../../system/templates.ts';
import { codeSpan, fenced, listSome, oneLine } from '../../system/text.ts';
import { CheckoutWorkspace } from '../../workspace/checkout-workspace.ts';
import type { ProjectCopy } from '../../workspace/copy/project-copy.ts';
import { coveredBy } from '../../workspace/file-stamps.ts';
import { tidyAfterChecks } from '../judging/check-artifacts.ts';
import type { AtTip } from '../landing/tip.ts';

/** How the DoD did on what is committed. */
export interface Confirmation {
  /** Where it failed: the card's words, and those of the doubt if that cannot be fixed. */
  fault?: { finding: Finding; doubt: string };
}

/** What the checks have had so far, and a new workspace lacks. */
interface Withheld {
  agents: string[];
  persons: string[];
}

async function withheldFrom(copy: ProjectCopy, { workspace }: Worker): Promise<Withheld> {
  const { files, leftOut = [], undeclared = [] } = (await copy.original.survey?.()) ?? {};
  if (!(workspace instanceof CheckoutWorkspace)) return { agents: [], persons: [] };
  const isAsAgentLeftIt = (path: string): boolean => files?.get(path) === join(workspace.root, path);
  const agents = [...new Set([...workspace.own.leftOut.list(), ...undeclared])].filter(
    (path) => !isAsAgentLeftIt(path),
  );
  const uncommitted = [...leftOut.map(({ path }) => path), ...(await dirtyFiles(workspace.root))];
  return { agents, persons: uncommitted.filter((path) => !coveredBy(agents)(path)) };
}

async function failuresOnCommit(
  tip: AtTip,
): Promise<{ failed: CriterionResult[]; failedTests: TestCase[]; withheld: Withheld }> {
  const { loop, worker, status } = tip;
  const state = loop.ledger.read();
  await tidyAfterChecks(tip);
  const copy = otherCopy(loop, worker);
  try {
    const results = await resultsIn(tip, copy, status.head, { label: 'on what is committed', anew: true });
    const failed = [...(await runCriteria(state, results)), ...scoreOnCommit(state)].filter(({ passed }) => !passed);
    const failedTests = failures(results.known.get(state.frozen.settings.tests?.run ?? '')?.report);
    return { failed, failedTests, withheld: await withheldFrom(copy, worker) };
  } catch (error) {
    // Git may be unable to check the commit out anew, as where a filter needs a key. A clone would meet the same.
    if (!(error instanceof InfraError) || worker.ref.kind === 'private') throw error;
    const command = state.frozen.criteria[0]?.command ?? state.frozen.settings.score?.run ?? '';
    const failed = [{ command, passed: false, output: maskSecrets(error.message), durationMs: 0 }];
    return { failed, withheld: { agents: [], persons: [] }, failedTests: [] };
  }
}

/** The score's goal has been measured on the commit already, unless the command fails there. */
function scoreOnCommit(state: LoopState): CriterionResult[] {
  const output = state.score?.comparison?.failsOnCommit;
  return output && state.frozen.settings.score?.goal
    ? scoreCriterion(state).map((result) => ({ ...result, passed: false, output }))
    : [];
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
    output: fenced(excerptOf(output.trim(), 1200)),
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
  if (!worker.workspace.inGit) return {};
  const first = await failuresOnCommit(tip);
  const isUnverified = loop.ledger.read().unverified !== undefined;
  if (first.failed.length === 0) {
    if (isUnverified) loop.ledger.append({ type: 'full-run', breaks: [] });
    return {};
  }
  // The selections may have missed it, and then the working tree fails too.
  if (isUnverified) return results.allTests().then(() => undefined);
  const { failed, withheld } = await failuresOnCommit(tip);
  if (failed.length === 0) {
    applyMoves(loop, cardsForFlakyTests(first.failedTests, loop.board.list().cards));
    return {};
  }
  const commands = failed.filter(({ isScore }) => !isScore).map(({ command }) => command);
  for (const command of commands) results.forget(command);
  return (await results.all(commands)).every(({ passed }) => passed) ? { fault: faultOf(failed, withheld) } : undefined;
}
