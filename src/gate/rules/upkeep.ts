import { shortHash } from '../../system/hash.ts';
import { phrase } from '../../system/templates.ts';
import { listSome } from '../../system/text.ts';
import type { Rule } from '../findings.ts';
import { onceThenDoubt } from '../once-then-doubt.ts';
import { FAULTS } from '../upkeep/faults.ts';
import { readEdit } from '../upkeep/file-edit.ts';

/** What a maintainer would send back goes back once, and is then a doubt. */
export const upkeep: Rule = async (submission) => {
  if (!submission.inGit) return [];
  const task = submission.task();
  const faults = Object.entries(FAULTS).filter(([, { askedBy }]) => !askedBy?.test(task));
  const found = new Map<string, string[]>();
  for (const change of submission.changes) {
    const edit = await readEdit(submission, change);
    for (const [name, { isIn }] of faults) {
      if (await isIn(edit, submission)) found.set(name, [...(found.get(name) ?? []), change.path]);
    }
  }
  if (found.size === 0) return [];
  const words = (part: string): string =>
    [...found].map(([name, paths]) => phrase(`upkeep.${name}${part}`, { files: listSome(paths, 8) })).join(' ');
  const keys = [...found].flatMap(([name, paths]) => paths.map((path) => shortHash(name, path)));
  const about = [...found.values()].flat().map((path) => ({ path }));
  return [
    onceThenDoubt(submission, { fact: words(''), fix: `${words('.fix')} ${phrase('upkeep.keep')}`, keys, about }),
  ];
};
