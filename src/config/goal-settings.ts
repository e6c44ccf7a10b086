import * as z from 'zod/mini';
import type { Parts } from './front-matter.ts';
import { DEFAULT_DISCOVERY, type DiscoverySettings, type SourceName } from './settings.ts';
import { command, expanded, keys, list, pattern, readFrontMatter, text, wholeNumber } from './values.ts';

const { optional } = z;
const SOURCES: Record<string, SourceName[]> = {
  tests: ['tests'],
  diagnostics: ['diagnostics'],
  todo: ['todo'],
  grep: ['todo'],
  none: [],
};

export const SOURCE_WORDS: string[] = Object.keys(SOURCES);

function splitWords(written: string): string[] {
  return written.split(/[\s,]+/).filter(Boolean);
}

const outsideSource = keys({ command: optional(command), junit: optional(list(text('Give a path or a glob.'))) });
const source = z.union([z.string(), outsideSource], {
  error: 'has an item that is no source. Give tests, diagnostics, todo, {command: ...} or {junit: ...}.',
});

const schema = keys({
  format: optional(wholeNumber(1)),
  discovery: optional(expanded(splitWords, list(source))),
  markers: optional(expanded(splitWords, list(text('Give words such as TODO and FIXME.')))),
  exclude: optional(list(pattern)),
  max_new_cards: optional(wholeNumber(1)),
});

/** GOAL.md's front matter. */
export function readDiscovery(parts: Parts): DiscoverySettings {
  const { values, refuse } = readFrontMatter(parts, schema);
  const discovery = structuredClone(DEFAULT_DISCOVERY);
  if (values.discovery) discovery.sources = [];
  for (const [index, item] of (values.discovery ?? []).entries()) {
    if (typeof item !== 'string') {
      if (item.command) discovery.commands.push(item.command);
      if (item.junit) discovery.junit.push(...item.junit);
      if (item.junit) discovery.sources.push('tests');
      continue;
    }
    const word = item.trim().toLowerCase();
    if (!SOURCE_WORDS.includes(word)) {
      refuse(['discovery', index], `has no source ${JSON.stringify(item)}. Give tests, diagnostics, todo or none.`);
    }
    if (word === 'none' && values.discovery?.length !== 1) {
      refuse(['discovery', index], 'lists none beside a source. Remove one or the other.');
    }
    discovery.sources.push(...(SOURCES[word] ?? []));
  }
  if (values.markers?.length === 0) refuse(['markers'], 'is empty. Give a word, or leave todo out of discovery.');
  return {
    ...discovery,
    sources: [...new Set(discovery.sources)],
    markersAreTheGoal: Boolean(values.discovery) && discovery.sources.includes('todo'),
    markers: values.markers ?? discovery.markers,
    exclude: values.exclude ?? discovery.exclude,
    maxNewCards: values.max_new_cards ?? discovery.maxNewCards,
  };
}
