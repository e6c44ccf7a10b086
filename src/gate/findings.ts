import { excerptOf } from '../checks/findings/excerpt.ts';
import type { TestCase } from '../checks/test-report.ts';
import type { BrokenCheck, DoubtSubject, Score } from '../state/verdict.ts';
import { phrase } from '../system/templates.ts';
import type { Submission } from './submission.ts';
/** Why a step may not be kept. */
export interface Objection {
  kind: 'objection';
  message: string;
  /** What to do instead, where the message does not say. */
  fix?: string;
  detail?: string | undefined;
  /** All that the failed check printed. */
  output?: string | undefined;
  /** A failed check, which the agent may fix with its work in place. A shortcut is undone at once. */
  repairable?: boolean;
  /** Not held against the card. */
  free?: boolean;
  /** The hashes of the lines that it asks about. */
  questioned?: string[];
}

/** `outdated` fails in its old form, and the old form of an `unloadable` one's file no longer loads. */
export type TestChange = 'removed' | 'skipped' | 'outdated' | 'unloadable';

export type GateFinding =
  | Objection
  /** With no `about`, it is about the whole step. `fact` is the message without the agent's own words. */
  | { kind: 'doubt'; message: string; about?: DoubtSubject[] | undefined; fact?: string }
  | { kind: 'note'; message: string }
  | { kind: 'flaky'; id: string; name: string }
  | { kind: 'score'; score: Score }
  /** Tests that were not red. All of them go into one doubt. */
  | { kind: 'changed-tests'; how: TestChange; tests: TestCase[] }
  /** Red tests that pass under a new name, and so must pass under the old one too. */
  | { kind: 'renamed-fixes'; tests: TestCase[] }
  /** Edits to tests that the step's code made necessary, and that have been looked at. */
  | { kind: 'adapted-tests' }
  | { kind: 'wrote-tests'; keys: string[] }
  | { kind: 'broke'; check: BrokenCheck }
  /** A test or settings file that a later step could profit from. */
  | { kind: 'edited-check'; path: string };

/** `earlier` is what the rules before it found. */
export type Rule = (submission: Submission, earlier: readonly GateFinding[]) => Promise<GateFinding[]>;

export function objection(message: string, more: Omit<Objection, 'kind' | 'message'> = {}): Objection {
  return { kind: 'objection', message, ...more };
}

/** An objection's detail, for a check that failed with this output. */
export function failedWith(output: string): Pick<Objection, 'detail' | 'output'> {
  return { detail: excerptOf(output, 3000), output };
}

export function doubt(name: string, values: object, about?: DoubtSubject[]): GateFinding {
  return {
    kind: 'doubt',
    message: phrase(name, values),
    about: about?.map(({ path, line, test, snapshot }) => ({ path, line, test, snapshot })),
  };
}

export function changed(how: TestChange, tests: TestCase[]): GateFinding[] {
  return tests.length > 0 ? [{ kind: 'changed-tests', how, tests }] : [];
}

export function note(name: string, values: object): GateFinding {
  return { kind: 'note', message: phrase(name, values) };
}

export function flaky({ id, name }: TestCase): GateFinding {
  return { kind: 'flaky', id, name };
}

export function ofKind<Kind extends GateFinding['kind']>(
  findings: readonly GateFinding[],
  kind: Kind,
): Extract<GateFinding, { kind: Kind }>[] {
  return findings.filter((finding): finding is Extract<GateFinding, { kind: Kind }> => finding.kind === kind);
}

export function has(findings: readonly GateFinding[], kind: GateFinding['kind']): boolean {
  return ofKind(findings, kind).length > 0;
}

export function messagesOf(findings: readonly GateFinding[], kind: 'doubt' | 'note'): string[] {
  return ofKind(findings, kind).map(({ message }) => message);
}

/** The person is going to look at this step. */
export function isDoubted(findings: readonly GateFinding[]): boolean {
  return has(findings, 'doubt') || has(findings, 'changed-tests');
}

/** Where tests may be edited, what is found about them is only said. */
export function asNote(finding: GateFinding): GateFinding {
  if (finding.kind === 'objection') return note('replay.allowed', { what: finding.message });
  return finding.kind === 'doubt' ? { kind: 'note', message: finding.message } : finding;
}
