import { pathMatcher } from '../../system/patterns.ts';
import { phrase } from '../../system/templates.ts';
import { listSome } from '../../system/text.ts';
import { type Objection, objection, type Rule } from '../findings.ts';

/** The step keeps to the files that it may change. It needs no check to run. */
export const scope: Rule = async ({ frozen, select, changes, touchedOwn, conflicts, newFile }) => {
  const paths = changes.map(({ path }) => path);
  const refuse = (name: string, files: string[], patterns: string[] = []): Objection | undefined =>
    files.length > 0 ? objection(phrase(name, { files: listSome(files), patterns: listSome(patterns, 6) })) : undefined;
  const outside = (patterns: string[] = []): string[] => {
    const isInside = pathMatcher(patterns);
    return patterns.length > 0 ? paths.filter((path) => !isInside(path)) : [];
  };
  const { target, protect } = frozen.settings;
  const unmerged = refuse(
    'scope.conflict',
    conflicts.filter((path) => /^(<{7}|>{7}) /m.test(newFile(path)?.toString() ?? '')),
  );
  const first =
    refuse('scope.own', touchedOwn) ??
    refuse('scope.protected', paths.filter(pathMatcher(protect))) ??
    refuse('scope.target', outside(target), target) ??
    refuse('scope.select', outside(select), select) ??
    (unmerged && { ...unmerged, repairable: true });
  return first ? [first] : [];
};
