import { Refusal } from '../src/system/errors.ts';
import { shortHash } from '../src/system/hash.ts';
import { oneLine } from '../src/system/text.ts';

const LONGEST_NAME = 60;
const FILLERS = new Set(
  'a an the all to of in on for and or with that this is are be it its so our my please'.split(' '),
);

export function isProjectName(name: string): boolean {
  const safe = /^[\p{L}\p{N}_][\p{L}\p{M}\p{N}._-]*$/u.test(name) && !/\.\.|\.$|\.lock$/.test(name);
  return safe && name.length <= LONGEST_NAME;
}

/** The name becomes a folder, a branch and a ref, so it must be good as all three. */
export function verifyProjectName(name: string): void {
  if (isProjectName(name)) return;
  const shown = JSON.stringify(oneLine(name, 80));
  if (/[/\\]|^\.\.?$/.test(name)) {
    throw new Refusal(`The project name ${shown} is a path. Give a plain name, and the folder with --anchor-dir.`);
  }
  throw new Refusal(
    `The project name ${shown} cannot name a branch. Use up to ${LONGEST_NAME} letters, digits, - and _, such as ${projectNameFor(name)}.`,
  );
}

/** A short name that is the same for the same goal. */
export function projectNameFor(goal: string): string {
  const unaccented = goal
    .slice(0, 500)
    .normalize('NFD')
    .replace(/(?<=[a-z])\p{M}+|['’]/giu, '')
    .normalize('NFC');
  const words = (unaccented.toLowerCase().match(/[\p{L}\p{N}][\p{L}\p{M}\p{N}]*/gu) ?? [])
    .filter((word) => !FILLERS.has(word))
    .slice(0, 4)
    .map((word) => [...word].slice(0, 24).join(''));
  while (words.length > 1 && words.join('-').length > 32) words.pop();
  return words.join('-') || `goal-${shortHash(goal).slice(0, 6)}`;
}
