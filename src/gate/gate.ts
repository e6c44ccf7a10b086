import { type FrozenSettings, goalIsAboutMarkers } from '../config/settings.ts';
import { changedTests } from './doubts/changed-tests.ts';
import { deletedMarker } from './doubts/deleted-marker.ts';
import { greenWithoutChange } from './doubts/green-without-change.ts';
import { maskedFailure } from './doubts/masked-failure.ts';
import { patchedPackages } from './doubts/patched-packages.ts';
import { sweepingDeletion } from './doubts/sweeping-deletion.ts';
import { unpushedSubmodule } from './doubts/unpushed-submodule.ts';
import { unseenPermission } from './doubts/unseen-permission.ts';
import type { GateFinding, Objection, Rule } from './findings.ts';
import { errors } from './rules/errors.ts';
import { hazards } from './rules/hazards.ts';
import { ratchet } from './rules/ratchet.ts';
import { lockFiles, ready } from './rules/ready.ts';
import { replay } from './rules/replay.ts';
import { scope } from './rules/scope.ts';
import { score } from './rules/score.ts';
import { shortcuts } from './rules/shortcuts.ts';
import { upkeep } from './rules/upkeep.ts';
import { verify } from './rules/verify.ts';
import type { Submission } from './submission.ts';

/** In order. The first objection ends the gate, so a doubt is looked for only in a step that may be kept. */
export function rulesFor(frozen: FrozenSettings): Record<string, Rule> {
  const { settings, discovery } = frozen;
  return {
    scope,
    hazards,
    ready,
    verify,
    errors,
    ...(settings.tests && { ratchet }),
    replay,
    ...(settings.score && { score }),
    shortcuts,
    upkeep,
    ...(settings.tests && { changedTests }),
    unseenPermission,
    maskedFailure,
    sweepingDeletion,
    patchedPackages,
    unpushedSubmodule,
    ...((discovery.sources.includes('todo') || goalIsAboutMarkers(frozen)) && { deletedMarker }),
  };
}

/** These need no check to run. */
export const RULES_BEFORE_CHECKS: Record<string, Rule> = { scope, hazards, packages: lockFiles };

/** For a turn that changed no tracked file. */
export const EMPTY_STEP_RULES: Record<string, Rule> = { scope, greenWithoutChange };

/** An objection comes out with its rule's name first and its fix last. */
export async function runGate(rules: Record<string, Rule>, submission: Submission): Promise<GateFinding[]> {
  const findings: GateFinding[] = [];
  for (const [name, rule] of Object.entries(rules)) {
    for (const finding of await rule(submission, findings)) {
      if (finding.kind !== 'objection') findings.push(finding);
      else return [...findings, { ...finding, message: `${name}: ${fullMessage(finding)}` }];
    }
  }
  return findings;
}

function fullMessage({ message, fix }: Objection): string {
  return fix ? `${message} ${fix}` : message;
}
