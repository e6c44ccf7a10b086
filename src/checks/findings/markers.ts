import type { DiscoverySettings } from '../../config/settings.ts';
import { renderTemplate } from '../../system/templates.ts';
import { clip, codeSpan, fenced, plain } from '../../system/text.ts';
import type { Finding } from './finding.ts';
import { withoutMarkedFiles } from './markers/attributes.ts';
import { listCandidates, type MarkerPlace } from './markers/candidates.ts';
import { fingerprintMarkers, groupByFamily } from './markers/fingerprints.ts';
import { ownPathTest, readOwnText } from './markers/own-files.ts';
import { type Marker, markerPattern, readMarkers } from './markers/read.ts';

const LINES_BEFORE = 3;
const LINES_AFTER = 6;

function bodyOf(path: string, text: string, { at }: Marker): string {
  const line = text.slice(0, at).split('\n').length;
  const around = text.split('\n', line + LINES_AFTER).slice(Math.max(0, line - 1 - LINES_BEFORE));
  const excerpt = fenced(plain(around.map((one) => clip(one, 500)).join('\n')).trimEnd());
  return renderTemplate('findings/marker.md', { file: codeSpan(path), line, excerpt }).trim();
}

/** Of thousands of markers only a few become cards, so a body is made when it is asked for. */
function toFinding(path: string, text: string, marker: Marker, fingerprint: string): Finding {
  return {
    source: 'todo',
    fingerprint,
    title: `${clip(marker.text, 200)} (${path})`.replace(/\p{Cc}/gu, ' '),
    files: [path],
    get body(): string {
      return bodyOf(path, text, marker);
    },
  };
}

/**
 * The markers in the comments of the project's own files, by path and line. With `only` (paths from the
 * root, which may have been deleted), just those files are read. `known` holds the fingerprints on the
 * board: with it, markers that read the same in one file each keep their card when one of them goes.
 */
export async function findMarkers(
  place: MarkerPlace,
  settings: DiscoverySettings,
  only?: string[],
  known: Iterable<string> = [],
): Promise<Finding[]> {
  const words = settings.markers.filter(Boolean);
  if (words.length === 0) return [];
  const isOwn = ownPathTest(place, settings.exclude);
  const paths = [...new Set(only ?? (await listCandidates(place, words)))].filter(isOwn).sort();
  const pattern = markerPattern(words);
  const families = groupByFamily(known);
  const byPath = new Map<string, Finding[]>();
  for (const path of paths) {
    const text = readOwnText(`${place.root}/${path}`);
    const markers = text ? readMarkers(path, text, pattern) : [];
    if (!text || markers.length === 0) continue;
    const fingerprints = fingerprintMarkers(path, text, markers, families);
    byPath.set(
      path,
      markers.map((marker) => toFinding(path, text, marker, fingerprints.get(marker) ?? '')),
    );
  }
  const kept = place.inGit ? await withoutMarkedFiles(place.root, [...byPath.keys()]) : [...byPath.keys()];
  return kept.flatMap((path) => byPath.get(path) ?? []);
}
