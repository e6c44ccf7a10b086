import type { Card } from '../../board-adapter/index.ts';
import type { Pin, SourceName } from '../anchor/settings.ts';
import type { CheckResults } from '../checks/results.ts';
import { readCommandFindings } from '../discovery/command-source.ts';
import { findDiagnostics } from '../discovery/diagnostics.ts';
import { findFailingTests, testFingerprint } from '../discovery/failing-tests.ts';
import type { Finding, SourceResult } from '../discovery/finding.ts';
import { findMarkers } from '../discovery/markers.ts';
import type { Loop } from '../loop/loop.ts';
import type { Worker } from '../loop/worker.ts';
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
  const earlier = worker.memory.markers;
  const current = inGit && earlier?.commit === commit && earlier.pin === pin ? earlier : undefined;
  const stale = new Set(current?.stale);
  const untouched = current?.findings.filter(({ files }) => !stale.has(files[0] ?? '')) ?? [];
  const findings = [...untouched, ...(await findMarkers(place, pin.discovery, current?.stale, known))];
  worker.memory.markers = { commit, pin, findings, stale: [] };
  return findings;
}

/** Asks each source that is switched on, from the results that the checks have already given. */
export async function readSources(
  loop: Loop,
  worker: Worker,
  readings: CheckResults,
  commit: string,
  cards: Card[],
): Promise<Sources> {
  const { pin, flaky } = loop.ledger.read();
  const { sources: names, commands } = pin.discovery;
  const known = new Set(cards.flatMap((card) => tagValue(card, 'fp') ?? []));
  const sources: Sources = {};
  const run = names.includes('tests') ? await readings.tests() : undefined;
  if (run) {
    const result = findFailingTests(run, known);
    // A flaky test has a card of its own, and must not open and close another with every flip.
    const flips = new Set(flaky.map(testFingerprint));
    sources.tests = { ...result, findings: result.findings.filter(({ fingerprint }) => !flips.has(fingerprint)) };
  }
  if (names.includes('diagnostics'))
    sources.diagnostics = findDiagnostics(await readings.all(pin.settings.verify), readings.context);
  if (commands.length > 0) sources.command = readCommandFindings(await readings.all(commands));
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
