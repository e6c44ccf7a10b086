import { findMarkers } from '../../checks/findings/markers.ts';
import { goalIsAboutMarkers } from '../../config/settings.ts';
import type { Source } from './source.ts';

/** Comments that mark unfinished work. After a step, only the files that it changed are read again. */
export const markers: Source = {
  priority: 'low',
  proof: 'its marker is gone',
  waitsInBacklog: (frozen) => !goalIsAboutMarkers(frozen),
  async read({ loop, worker, commit, known }, frozen) {
    if (!frozen.discovery.sources.includes('todo')) return undefined;
    const { root, inGit } = worker.workspace;
    const place = { root, inGit, dir: frozen.settings.dir, anchor: loop.anchor };
    const cached = inGit ? worker.cache.markersAt(commit, frozen) : undefined;
    const changed = new Set(cached?.changed);
    const untouched = cached?.findings.filter(({ files }) => !changed.has(files[0] ?? '')) ?? [];
    const findings = [...untouched, ...(await findMarkers(place, frozen.discovery, cached?.changed, known))];
    worker.cache.keepMarkers(commit, frozen, findings);
    const present = new Set(findings.map(({ fingerprint }) => fingerprint));
    return { findings, isGone: (fingerprint) => !present.has(fingerprint) };
  },
};
