import { basename, dirname, extname } from 'node:path';
import type { Change } from '../../workspace/workspace.ts';

/** The module that a line imports, in JavaScript or Python. */
const MODULE = /(?<=\b(?:require\(|import\(|mock\(|from |import )\s*)(['"])[^'"]*\1|(?<=^\s*from )[\w.]+(?= import )/;

function nameOf(path: string): string {
  const stem = basename(path, extname(path));
  return /^(index|__init__)$/.test(stem) ? basename(dirname(path)) : stem;
}

/** A test file whose only edit is to import, from their new place, modules that the step has moved. It is the same test. */
export function onlyFollowsModules(old: string, now: string, deleted: Change[]): boolean {
  const names = deleted.map(({ path }) => nameOf(path));
  const [before, after] = [old.split('\n'), now.split('\n')];
  const follows = (line: string, other: string): boolean =>
    line.replace(MODULE, '') === other.replace(MODULE, '') &&
    names.some((name) =>
      MODULE.exec(line)?.[0]
        .split(/['"/]|\.(?!\/)/)
        .includes(name),
    );
  return (
    before.length === after.length && before.every((line, at) => line === after[at] || follows(line, after[at] ?? ''))
  );
}
