import picomatch from 'picomatch';
import { phrase } from '../system/templates.ts';
import { listSome } from '../system/text.ts';
import type { Objection, Rule } from './submission.ts';

/** A pattern is a /regex/, a glob, or a plain path, which covers all below it. */
function matcher(patterns: string[]): (path: string) => boolean {
  const tests = patterns.map((pattern): ((path: string) => boolean) => {
    const [, source, flags] = /^\/(.+)\/([imsu]*)$/.exec(pattern) ?? [];
    if (source) return (path) => new RegExp(source, flags).test(path);
    const glob = pattern.replace(/^\.?\//, '').replace(/\/$/, '');
    if (glob === '.' || glob === '') return () => true;
    const matches = picomatch([glob, `${glob}/**`], { dot: true });
    return (path) => path === glob || path.startsWith(`${glob}/`) || matches(path);
  });
  return (path) => tests.some((test) => test(path));
}

export const scope: Rule = async ({ pin, select, changes, touchedOwn, conflicts, newFile }) => {
  const paths = changes.map(({ path }) => path);
  const refuse = (name: string, files: string[], patterns: string[] = []): Objection | undefined =>
    files.length > 0 ? { message: phrase(name, { files: listSome(files), patterns: listSome(patterns, 6) }) } : undefined;
  const outside = (patterns: string[] = []): string[] => {
    const isInside = matcher(patterns);
    return patterns.length > 0 ? paths.filter((path) => !isInside(path)) : [];
  };
  const { target, protect } = pin.settings;
  const unmerged = refuse('scope.conflict', conflicts.filter((path) => /^(<{7}|>{7}) /m.test(newFile(path)?.toString() ?? '')));
  return (
    refuse('scope.own', touchedOwn) ??
    refuse('scope.protected', paths.filter(matcher(protect))) ??
    refuse('scope.target', outside(target), target) ??
    refuse('scope.select', outside(select), select) ??
    (unmerged && { ...unmerged, repairable: true })
  );
};
