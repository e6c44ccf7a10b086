import type { DoubtSubject } from '../state/verdict.ts';
import { phrase } from '../system/templates.ts';
import { oneLine } from '../system/text.ts';
import type { GateFinding } from './findings.ts';
import { objection } from './findings.ts';
import type { Submission } from './submission.ts';

export interface Question {
  /** What was found, in words. */
  fact: string;
  fix: string;
  /** Stand for the things found, so that the agent is asked about each only once. */
  keys: string[];
  about: DoubtSubject[];
}

/** Sends the step back. If the agent keeps it as it is, the person gets a doubt with the agent's reason. */
export function onceThenDoubt(
  { questioned, mayRepair, account }: Submission,
  { fact, fix, keys, about }: Question,
): GateFinding {
  if (mayRepair && keys.some((key) => !questioned.includes(key)))
    return objection(fact, { fix, repairable: true, questioned: keys });
  return { kind: 'doubt', message: phrase('shortcut.kept', { fact, account: oneLine(account, 400) }), fact, about };
}
