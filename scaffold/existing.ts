import { copyFileSync, mkdirSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { type Documents, findFile, readDocuments } from '../src/config/documents.ts';
import type { FrozenSettings } from '../src/config/settings.ts';
import { locateLoop } from '../src/state/locate.ts';
import { LEDGER_FILE } from '../src/state/paths.ts';
import { Refusal } from '../src/system/errors.ts';
import { listIfPresent, statIfPresent } from '../src/system/files.ts';
import { oneLine } from '../src/system/text.ts';
import type { ScaffoldOptions } from './options.ts';

/** What each flag sets. The loop may have more, such as criteria that were added since. */
const SET_BY: Partial<Record<keyof ScaffoldOptions, (frozen: FrozenSettings) => unknown[]>> = {
  dod: ({ criteria }) => criteria.map(({ command }) => command),
  tests: ({ settings }) => [settings.tests?.run],
  verify: ({ settings }) => settings.verify,
  target: ({ settings }) => settings.target,
  protect: ({ settings }) => settings.protect,
  score: ({ settings }) => [settings.score?.run],
  better: ({ settings }) => [settings.score?.better],
  scoreGoal: ({ settings }) => [settings.score?.goal],
  allowTestEdits: ({ settings }) => [settings.tests?.allowEdits],
  discovery: ({ discovery }) => [discovery.sources],
};

/** A ledger alone is a loop too: deleting the documents must not be a way to write new checks. */
export function holdsLoop(anchor: string): boolean {
  return ['GOAL.md', 'LOOP.md', LEDGER_FILE].some((name) => findFile(anchor, name));
}

/** The name of the loop that is in --anchor-dir already. Its branch and its history go by that name. */
export function ownProject({ cwd, anchorDir, project }: ScaffoldOptions): string | undefined {
  if (anchorDir === undefined || !statIfPresent(resolve(cwd, anchorDir, LEDGER_FILE))) return undefined;
  const own = locateLoop({ cwd, anchorDir }).project;
  if (project === undefined || project === own) return own;
  throw new Refusal(`${anchorDir} is the folder of the loop ${own}. Give ${project} another --anchor-dir.`);
}

/** People add context to GOAL.md, and it stays the same goal. */
function verifySameGoal(project: string, existing: Documents, wanted: Documents): void {
  if (!`\n${existing.goal}\n`.includes(`\n${wanted.goal}\n`)) {
    throw new Refusal(`The loop ${project} has another goal: "${oneLine(existing.goal, 80)}".`, { name: 'rewrite' });
  }
}

/** The documents of a loop that is there already. */
export function readExisting(anchor: string, project: string, wanted: Documents, options: ScaffoldOptions): Documents {
  const existing = readDocuments(anchor);
  // A plan with no goal of its own joins the loop's.
  if (options.goal !== undefined || options.from !== undefined) verifySameGoal(project, existing, wanted);
  const ignored = Object.entries(SET_BY)
    .filter(([option]) => [options[option as keyof ScaffoldOptions] || []].flat().length > 0)
    .filter(
      ([, read]) =>
        !read(wanted.frozen).every((value) => read(existing.frozen).some((has) => isDeepStrictEqual(has, value))),
    )
    .map(([option]) => `--${option.replace(/[A-Z]/g, '-$&').toLowerCase()}`);
  if (ignored.length === 0) return existing;
  const warning = `The loop ${project} keeps its checks, not those of ${ignored.join(', ')}. Edit its LOOP.md, or rewrite it with goal-loop scaffold --force.`;
  return { ...existing, warnings: [...existing.warnings, warning] };
}

/** Copies the documents into a new numbered folder, so that no backup replaces an earlier one. */
export function backUp(anchor: string, names: string[]): string {
  const numbers = listIfPresent(join(anchor, 'backups')).map(Number).filter(Number.isInteger);
  const backup = join(anchor, 'backups', String(Math.max(0, ...numbers) + 1).padStart(3, '0'));
  mkdirSync(backup, { recursive: true });
  for (const path of names.flatMap((name) => findFile(anchor, name) ?? [])) {
    copyFileSync(path, join(backup, basename(path)));
  }
  return backup;
}
