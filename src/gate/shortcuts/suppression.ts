import { sourceOf } from '../../syntax/source.ts';
import type { Shortcut } from './shortcut.ts';

const IN_COMMENTS =
  /\b((es|ox|style)lint-disable|eslint [\w@/-]+: *("?off|0)|(biome|deno-lint|prettier)-ignore|noqa|nosec|nolint|NOLINT|(type|pyright|ty): *ignore|mypy: *(ignore-errors|disable)|pylint: *disable|pragma: *no (cover|branch)|(istanbul|[cv]8) ignore|node:coverage (ignore|disable)|lint:(file-)?ignore|shellcheck disable|rubocop:disable|phpcs:(ignore|disable))|@(phpstan-ignore|psalm-suppress)|@ts-(ignore|nocheck|expect-error)/g;
const IN_CODE = /#!?\[(allow|expect|coverage)\(|@(SuppressWarnings|no_type_check)\b/g;
const ANY = /\bas any\b|(:\s*|<)any\b(?![.(])/g;

function places(path: string, content: string): number[] {
  const { text, bare, comments } = sourceOf(path, content);
  const inCode = [IN_CODE, ...(/\.([cm]?tsx?|vue|svelte)$/.test(path) ? [ANY] : [])];
  return [
    ...comments.flatMap(({ start, end }) =>
      [...text.slice(start, end).matchAll(IN_COMMENTS)].map(({ index }) => start + index),
    ),
    ...inCode.flatMap((pattern) => [...bare.matchAll(pattern)].map(({ index }) => index)),
  ];
}

/** More places than before where a linter, a type checker or coverage is told to look away. */
export const suppression: Shortcut = ({ path, text, old, added, lineAt }) => {
  const now = places(path, text);
  if (now.length === 0 || now.length <= places(path, old).length) return [];
  return now.map((index) => lineAt(index)).filter((line) => added.has(line));
};
