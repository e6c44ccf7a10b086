import { basename, dirname, join } from 'node:path';
import { phrase } from '../../system/templates.ts';
import { ownerOfLock } from '../../workspace/packages/ecosystems.ts';
import { failedWith, objection, type Rule } from '../findings.ts';

/** A step does not add a second package manager's lock file. One that moves the project to it deletes the first. */
export const lockFiles: Rule = async ({ changes, oldFile, newEntry }) => {
  for (const { path } of changes.filter(({ kind }) => kind === 'added')) {
    const { ecosystem, manager } = ownerOfLock(basename(path)) ?? {};
    for (const other of ecosystem?.managers.filter((each) => each !== manager) ?? []) {
      for (const theirs of other.locks.map((name) => join(dirname(path), name))) {
        if (newEntry(theirs) && (await oldFile(theirs)))
          return [
            objection(phrase('packages.other-lock', { path, theirs, program: other.program }), { repairable: true }),
          ];
      }
    }
  }
  return [];
};

/** The step's packages install, and the services come up. */
export const ready: Rule = async ({ after: { notReady } }) =>
  notReady
    ? [
        objection(phrase('ready.failed', { what: notReady.split('\n')[0] }), {
          ...failedWith(notReady),
          repairable: true,
        }),
      ]
    : [];
