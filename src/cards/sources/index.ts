import type { Card } from '../../../board-adapter/index.ts';
import type { Finding, SourceResult } from '../../checks/findings/finding.ts';
import type { CheckResults } from '../../checks/results.ts';
import { maskSecrets } from '../../system/secrets.ts';
import { labelOf } from '../label.ts';
import { commands } from './commands.ts';
import { diagnostics } from './diagnostics.ts';
import { failingTests } from './failing-tests.ts';
import { markers } from './markers.ts';
import type { Source, SourceScene } from './source.ts';

type SourceKind = Finding['source'];

/** In the order in which they are asked, and in which their cards are made. */
export const SOURCES: Record<SourceKind, Source> = {
  tests: failingTests,
  diagnostics,
  command: commands,
  todo: markers,
};

export type SourceResults = Map<SourceKind, SourceResult>;

/** Asks each source that is switched on. */
export async function readSources(scene: Omit<SourceScene, 'known'>, cards: Card[]): Promise<SourceResults> {
  const { frozen } = scene.loop.ledger.read();
  const known = new Set(cards.flatMap((card) => labelOf(card).fingerprint ?? []));
  const results: SourceResults = new Map();
  for (const kind of Object.keys(SOURCES) as SourceKind[]) {
    const result = await SOURCES[kind].read({ ...scene, known }, frozen);
    if (result) results.set(kind, result);
  }
  return results;
}

export function allFindings(sources: SourceResults): Finding[] {
  return [...sources.values()].flatMap(({ findings }) => findings);
}

/** Why having no findings proves nothing: a discovery command failed, or a check that findings come from could not run. */
export function whyBlind(sources: SourceResults, { known }: CheckResults): string | undefined {
  const couldNotRun = [...known.values()].some(({ result }) => result.ending !== 'exited' || result.exitCode >= 126);
  const doubtful: SourceKind[] = couldNotRun ? ['command', 'tests', 'diagnostics'] : ['command'];
  return maskSecrets(doubtful.flatMap((kind) => sources.get(kind)?.problem ?? []).join(' ')) || undefined;
}
