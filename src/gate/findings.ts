import type { TestCase } from '../checks/test-report.ts';
import type { Score } from '../ledger/entries.ts';
import { phrase } from '../system/templates.ts';
import type { Submission } from './submission.ts';
/** Why a step may not be kept. */
export interface Objection {
  kind: 'objection';
  message: string;
  /** What to do instead, where the message does not say. */
  fix?: string;
  detail?: string | undefined;
  /** A failed check, which the agent may mend with its work in place. A shortcut is undone at once. */
  repairable?: boolean;
  /** Not held against the card. */
  free?: boolean;
}

export type GateFinding =
  | Objection
  | { kind: 'doubt'; message: string }
  | { kind: 'note'; message: string }
  | { kind: 'flaky'; id: string; name: string }
  | { kind: 'score'; score: Score }
  /** A test or settings file that a later step could profit from. */
  | { kind: 'edited-check'; path: string };

/** `earlier` is what the rules before it found. */
export type Rule = (submission: Submission, earlier: readonly GateFinding[]) => Promise<GateFinding[]>;

export function objection(message: string, more: Omit<Objection, 'kind' | 'message'> = {}): Objection {
  return { kind: 'objection', message, ...more };
}

export function doubt(name: string, values: object): GateFinding {
  return { kind: 'doubt', message: phrase(name, values) };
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
