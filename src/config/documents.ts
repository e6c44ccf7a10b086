import { basename, dirname, join, resolve } from 'node:path';
import { HOME_FOLDER } from '../state/paths.ts';
import { Refusal } from '../system/errors.ts';
import { listIfPresent, statIfPresent } from '../system/files.ts';
import { findRepository } from '../system/repository.ts';
import { readPersonsText } from '../system/text.ts';
import { readCriteria } from './criteria.ts';
import { refusalAt, splitDocument } from './front-matter.ts';
import { readDiscovery } from './goal-settings.ts';
import { readSettings } from './loop-settings.ts';
import { goalProse } from './prose.ts';
import type { FrozenSettings } from './settings.ts';
import { criteriaWarnings } from './warnings.ts';

export const MAX_BYTES = { 'GOAL.md': 4 << 20, 'LOOP.md': 1 << 20 } as const;
export type DocumentName = keyof typeof MAX_BYTES;

export interface Documents {
  frozen: FrozenSettings;
  /** GOAL.md's prose, without front matter and comments. */
  goal: string;
  warnings: string[];
}

export interface DocumentText {
  path: string;
  text: string;
}

/** The path of a file in a folder, whatever the letter case of its name. */
export function findFile(folder: string, name: string): string | undefined {
  if (statIfPresent(join(folder, name))) return join(folder, name);
  const found = listIfPresent(folder).find((entry) => entry.toLowerCase() === name.toLowerCase());
  return found && join(folder, found);
}

export function readDocument(anchor: string, name: DocumentName): DocumentText {
  const path = findFile(anchor, name);
  if (!path || !statIfPresent(path)) {
    throw new Refusal(
      `${join(anchor, name)} is missing. Put it back, or write it anew with goal-loop scaffold --force.`,
    );
  }
  return { path, text: readPersonsText(path, MAX_BYTES[name]) };
}

function rootAround(anchor: string): string | undefined {
  if (basename(dirname(anchor)) === HOME_FOLDER) return dirname(dirname(anchor));
  return findRepository(anchor)?.root;
}

/** Validates the two documents, which need not be on disk yet. */
export function parseDocuments(goalFile: DocumentText, loopFile: DocumentText): Documents {
  const goalParts = splitDocument(goalFile.path, goalFile.text);
  const discovery = readDiscovery(goalParts);
  const goal = goalProse(goalParts.body);
  if (!goal) throw refusalAt(goalFile.path, goalParts.bodyLine, 'there is no goal. Say in words what should be true.');

  const loopParts = splitDocument(loopFile.path, loopFile.text);
  const settings = readSettings(loopParts);
  const placed = readCriteria(loopParts);
  const anchor = resolve(dirname(loopFile.path));
  const root = rootAround(anchor);
  const warnings = criteriaWarnings(loopFile.path, placed, anchor, root && join(root, settings.dir));
  const criteria = placed.map(({ command, label }) => ({ command, label }));
  return { frozen: { criteria, settings, discovery }, goal, warnings };
}

export function readDocuments(anchor: string): Documents {
  return parseDocuments(readDocument(anchor, 'GOAL.md'), readDocument(anchor, 'LOOP.md'));
}

/** Changes whenever GOAL.md or LOOP.md does, and costs no parsing. */
export function documentsStamp(anchor: string): string {
  return listIfPresent(anchor)
    .filter((name) => /^(goal|loop)\.md$/i.test(name))
    .map((name) => statIfPresent(join(anchor, name)))
    .map((stats) => `${stats?.size}:${stats?.ctimeMs}`)
    .join(' ');
}

const lastRead = new Map<string, string>();

/** GOAL.md's prose as it is now. A save that leaves the file empty or broken does not end a running loop. */
export function readGoalText(anchor: string): string {
  try {
    const { path, text } = readDocument(anchor, 'GOAL.md');
    const prose = goalProse(splitDocument(path, text).body);
    if (prose) lastRead.set(anchor, prose);
  } catch (error) {
    if (!(error instanceof Refusal) || !lastRead.has(anchor)) throw error;
  }
  return lastRead.get(anchor) ?? '';
}
