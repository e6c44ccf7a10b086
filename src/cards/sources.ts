import type { Card } from '../../board-adapter/index.ts';
import type { Pin, SourceName } from '../anchor/settings.ts';
import type { CheckResults } from '../checks/results.ts';
import { readCommandFindings } from '../discovery/command-source.ts';
import { findDiagnostics } from '../discovery/diagnostics.ts';
import { findFailingTests, testFingerprint } from '../discovery/failing-tests.ts';
import type { Finding, SourceResult } from '../discovery/finding.ts';
import { findMarkers } from '../discovery/markers.ts';
import type { Loop } from '../loop/loop.ts';
import { checkContext, type Worker } from '../loop/worker.ts';
import { maskSecrets } from '../system/secrets.ts';
import { tagValue } from './terms.ts';

export type Sources = Partial<Record<SourceName | 'command', SourceResult>>;

/** After a step, only the files that it changed are read again. */
async function readMarkers(
  loop: Loop,
  worker: Worker,
  pin: Pin,
  commit: string,
  known: Set<string>,
): Promise<Finding[]> {
  const { root, inGit } = worker.workspace;
  const place = { root, inGit, dir: pin.settings.dir, anchor: loop.anchor };
  const cached = inGit ? worker.cache.markersAt(commit, pin) : undefined;
  const changed = new Set(cached?.changed);
  const untouched = cached?.findings.filter(({ files }) => !changed.has(files[0] ?? '')) ?? [];
  const findings = [...untouched, ...(await findMarkers(place, pin.discovery, cached?.changed, known))];
  worker.cache.keepMarkers(commit, pin, findings);
  return findings;
}

/** Asks each source that is switched on, from the results that the checks have already given. */
export async function readSources(
  loop: Loop,
  worker: Worker,
  results: CheckResults,
  commit: string,
  cards: Card[],
): Promise<Sources> {
  const { pin, flaky } = loop.ledger.read();
  const { sources: names, commands } = pin.discovery;
  const known = new Set(cards.flatMap((card) => tagValue(card, 'fp') ?? []));
  const sources: Sources = {};
  const run = names.includes('tests') ? await results.tests() : undefined;
  if (run) {
    const result = findFailingTests(run, known);
    // A flaky test has a card of its own, and must not open and close another with every flip.
    const flips = new Set(flaky.map(testFingerprint));
    sources.tests = { ...result, findings: result.findings.filter(({ fingerprint }) => !flips.has(fingerprint)) };
  }
  if (names.includes('diagnostics'))
    sources.diagnostics = findDiagnostics(await results.all(pin.settings.verify), checkContext(worker, pin));
  if (commands.length > 0) sources.command = readCommandFindings(await results.all(commands));
  if (names.includes('todo')) {
    const findings = await readMarkers(loop, worker, pin, commit, known);
    const present = new Set(findings.map(({ fingerprint }) => fingerprint));
    sources.todo = { findings, isGone: (fingerprint) => !present.has(fingerprint) };
  }
  return sources;
}

export function allFindings(sources: Sources): Finding[] {
  return Object.values(sources).flatMap(({ findings }) => findings);
}

/** Why having no findings proves nothing: a discovery command failed, or a check that findings come from could not run. */
export function whyBlind({ command, tests, diagnostics }: Sources, { known }: CheckResults): string | undefined {
  const broke = [...known.values()].some(({ result }) => result.ending !== 'exited' || result.exitCode >= 126);
  const problems = [command, ...(broke ? [tests, diagnostics] : [])].flatMap((source) => source?.problem ?? []);
  return maskSecrets(problems.join(' ')) || undefined;
}
