import type { TestCase } from '../checks/test-report.ts';
import { phrase } from '../system/templates.ts';
import { markerDoubt } from './doubts/deleted-marker.ts';
import { hollowPassDoubts } from './doubts/disarmed-checks.ts';
import { ratchet } from './rules/ratchet.ts';
import { replay } from './rules/replay.ts';
import { scope } from './rules/scope.ts';
import { score } from './rules/score.ts';
import { verify } from './rules/verify.ts';
import {
  byId,
  commandsTurnedGreen,
  describeTests,
  failures,
  namedTests,
  type Objection,
  type Remarks,
  type Rule,
  type Submission,
  turnedGreen,
} from './submission.ts';

export interface Ruling {
  /** Absent where the step may be kept. Its message starts with the rule's name. */
  objection?: Objection | undefined;
  remarks: Remarks;
}

export function emptyRemarks(): Remarks {
  return { doubts: [], notes: [], flaky: [], edited: [] };
}

async function apply(rules: Record<string, Rule>, submission: Submission): Promise<Ruling> {
  const remarks = emptyRemarks();
  for (const [name, rule] of Object.entries(rules)) {
    const objection = await rule(submission, remarks);
    if (objection) return { objection: { ...objection, message: `${name}: ${objection.message}` }, remarks };
  }
  return { remarks };
}

/** The one rule that needs no check to run. */
export function checkScope(submission: Submission): Promise<Ruling> {
  return apply({ scope }, submission);
}

/** `hadMarkers` is false where the changed files are known to have had none, which saves reading their old form. */
export async function judgeStep(submission: Submission, hadMarkers: boolean): Promise<Ruling> {
  const ruling = await apply({ scope, verify, ratchet, replay, score }, submission);
  if (ruling.objection) return ruling;
  ruling.remarks.doubts.push(...(await hollowPassDoubts(submission)));
  const doubt = hadMarkers && submission.inGit ? await markerDoubt(submission) : undefined;
  if (doubt) ruling.remarks.doubts.push(doubt);
  return ruling;
}

/** The tests that turned green with no change to explain it, but for those that turn out to be flaky. */
async function steadilyGreen(submission: Submission, remarks: Remarks): Promise<TestCase[]> {
  const { after, mostPassing } = submission;
  const green = await turnedGreen(submission);
  if (green.length === 0) return [];
  // No kept step makes a test fail. So where as many have passed before, these went red by themselves too.
  const passing = namedTests((await after.tests())?.report).filter(({ status }) => status === 'passed');
  const again = passing.length === mostPassing ? undefined : byId(namedTests((await after.afresh().tests())?.report));
  const flipped = green.filter(({ id }) => !again || again.get(id)?.status === 'failed');
  remarks.flaky.push(...flipped.map(({ id, name }) => ({ id, name })));
  return green.filter((test) => !flipped.includes(test));
}

/** A turn that changed no tracked file. It is kept where it gained something outside the tree. */
export async function judgeEmptyStep(submission: Submission): Promise<Ruling & { gained: boolean }> {
  const { objection, remarks } = await apply({ scope }, submission);
  if (objection) return { objection, remarks, gained: false };
  const { before, pin } = submission;
  const green = await steadilyGreen(submission, remarks);
  if (green.length > 0) remarks.doubts.push(phrase('replay.no-change', { tests: describeTests(green) }));
  const commands = await commandsTurnedGreen(submission);
  const suite = pin.settings.tests?.run;
  // Tests can also go quiet from outside the tree, as when an installed runner is patched.
  const lost = before.report && (await ratchet(submission, emptyRemarks()));
  if (lost && !lost.repairable) remarks.doubts.push(phrase('doubt.no-change', { objection: lost.message }));
  // A suite can turn green with no test to show for it: it cannot be read, or it has only whole files.
  const showsTests = failures(before.report).some(({ wholeFile }) => !wholeFile);
  if (suite && commands.includes(suite) && !showsTests && remarks.doubts.length + remarks.flaky.length === 0)
    remarks.doubts.push(phrase('replay.no-change', { tests: `\`${suite}\`` }));
  if (remarks.doubts.length === 0) remarks.doubts.push(...(await hollowPassDoubts(submission)));
  return { remarks, gained: remarks.doubts.length > 0 || commands.some((command) => command !== suite) };
}
