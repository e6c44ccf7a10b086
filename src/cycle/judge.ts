import { join } from 'node:path';
import { goalIsAboutMarkers } from '../cards/kinds.ts';
import type { CheckResults } from '../checks/results.ts';
import { checkScope, judgeEmptyStep, judgeStep, type Ruling } from '../gate/gate.ts';
import type { Submission } from '../gate/submission.ts';
import type { Report } from '../ledger/entries.ts';
import type { OpenCycle } from '../ledger/state.ts';
import type { Loop } from '../loop/loop.ts';
import type { StepStart } from '../loop/step-start.ts';
import { freshReadings, type Worker } from '../loop/worker.ts';
import { phrase } from '../system/templates.ts';
import { listSome } from '../system/text.ts';
import { patchedDependencies } from '../workspace/patched-dependencies.ts';
import type { Step } from '../workspace/workspace.ts';
import { noteByproducts } from './byproducts.ts';
import { gateAccess } from './submission.ts';

export interface Examination extends Ruling {
  step: Step;
  readings: CheckResults;
  /** There is something to keep: changed files, or a gain outside the tree. */
  gained: boolean;
}

/** How often the checks start over because a file was saved while they ran. */
const MOST_RESTARTS = 2;

function mayHaveHadMarkers({ memory }: Worker, { pin }: OpenCycle, { changes }: Step): boolean {
  if (!pin.discovery.sources.includes('todo')) return goalIsAboutMarkers(pin);
  const paths = new Set(changes.map(({ path }) => path));
  return memory.markers?.findings.some(({ files }) => paths.has(files[0] ?? '')) ?? true;
}

export function snapshot(loop: Loop, worker: Worker, { ground }: StepStart): Promise<Step> {
  return worker.workspace.snapshot(ground, loop.ledger.read().byproducts);
}

/** Runs the gate on a step. It records no verdict, and leaves the files as they are. */
export async function examine(
  loop: Loop,
  worker: Worker,
  open: OpenCycle,
  footing: StepStart,
  first: Step,
  report: Report | undefined,
): Promise<Examination> {
  const { pin, terms, select } = open;
  const { ground, before, conflicts } = footing;
  const begun = new Date((loop.ledger.read().pending[worker.id] ?? open).openedAt);
  const submit = ({ changes, touchedOwn }: Step, readings: CheckResults): Submission => ({
    ...gateAccess(loop, worker, readings, () => ground.base),
    ...{ pin, terms, select: select?.paths, report, changes, touchedOwn, conflicts, before },
    patchedDependencies: () =>
      patchedDependencies(worker.workspace.root, ground.ignored, begun, join(worker.store, 'begun')),
  });
  let step = first;
  let readings = freshReadings(worker, pin);
  const scoped = await checkScope(submit(step, readings));
  if (scoped.objection) return { ...scoped, step, readings, gained: false };

  let edits: string[] = [];
  for (let restarts = 0; ; restarts++) {
    await readings.tests();
    await readings.all(pin.settings.verify);
    const written = readings.ran > 0 ? await worker.workspace.writtenSince(step) : [];
    const sorted = noteByproducts(loop, written, first.changes, edits);
    edits = sorted.edits;
    const again = edits.length > 0 && restarts < MOST_RESTARTS;
    if (again || sorted.learned) step = await snapshot(loop, worker, footing);
    if (!again) break;
    readings = freshReadings(worker, pin);
  }
  const submission = submit(step, readings);
  const ranBefore = readings.ran;
  const ruling =
    step.changes.length > 0
      ? { ...(await judgeStep(submission, mayHaveHadMarkers(worker, open, step))), gained: true }
      : await judgeEmptyStep(submission);
  if (readings.ran > ranBefore || ruling.remarks.score) {
    // What a criterion or the score wrote would otherwise be taken for the person's in the next cycle.
    const made = (await worker.workspace.writtenSince(step)).filter(({ kind, same }) => kind === 'added' && !same);
    noteByproducts(loop, made, step.changes, []);
  }
  if (edits.length > 0) ruling.remarks.doubts.push(phrase('doubt.unsettled', { files: listSome(edits) }));
  return { ...ruling, step, readings };
}
