import { shortHash } from '../../../system/hash.ts';
import type { Marker } from './read.ts';

/**
 * Markers that read the same in one file are a family, named by the first nine digits of their fingerprints.
 * The last three are zeros for one member, which is therefore free to move anywhere in the file, and
 * come from the neighbouring lines for the others.
 */
const FAMILY_DIGITS = 9;

export function groupByFamily(fingerprints: Iterable<string>): Map<string, string[]> {
  const families = new Map<string, string[]>();
  for (const fingerprint of fingerprints) addTo(families, fingerprint.slice(0, FAMILY_DIGITS), fingerprint);
  return families;
}

function addTo<T>(groups: Map<string, T[]>, key: string, item: T): void {
  if (!groups.get(key)?.push(item)) groups.set(key, [item]);
}

/** The marker's line, and the nearest line on each side that is not blank. */
function surroundings(text: string, at: number): string {
  const lineStart = text.lastIndexOf('\n', at) + 1;
  const before = text.slice(0, lineStart).trimEnd();
  const rest = /.*\s*.*/y;
  rest.lastIndex = lineStart;
  return `${before.slice(before.lastIndexOf('\n') + 1)}${rest.exec(text)?.[0]}`.replace(/\s+/g, '');
}

function tellApart(family: string, text: string, members: Marker[], known: string[]): string[] {
  const plain = `${family}000`;
  if (members.length === 1 && known.every((one) => one === plain)) return [plain];
  const taken = new Set([plain]);
  const repeats = new Map<string, number>();
  const byPlace = members.map(({ at }) => {
    const place = surroundings(text, at);
    for (let repeat = repeats.get(place) ?? 0, clashes = 0; ; repeat++, clashes++) {
      const hash = shortHash(family, place, String(repeat));
      // Thousands of equal markers in one file outgrow three digits.
      const own = clashes < 3 ? family + hash.slice(FAMILY_DIGITS) : hash;
      if (taken.has(own)) continue;
      taken.add(own);
      repeats.set(place, repeat + 1);
      return own;
    }
  });
  // A member whose neighbours were edited takes a fingerprint that no other has claimed.
  const spare = [plain, ...known.filter((one) => !taken.has(one)).sort()];
  return byPlace.map((own) => (known.includes(own) ? own : (spare.shift() ?? own)));
}

export function fingerprintMarkers(
  path: string,
  text: string,
  markers: Marker[],
  known: Map<string, string[]>,
): Map<Marker, string> {
  const alike = new Map<string, Marker[]>();
  for (const marker of markers) addTo(alike, marker.text.normalize().replace(/\s+/g, ' '), marker);
  const fingerprints = new Map<Marker, string>();
  for (const [words, members] of alike) {
    const family = shortHash('todo', path, words).slice(0, FAMILY_DIGITS);
    const own = tellApart(family, text, members, known.get(family) ?? []);
    for (const [index, member] of members.entries()) fingerprints.set(member, own[index] ?? '');
  }
  return fingerprints;
}
