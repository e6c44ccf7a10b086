import type { Card } from '../../board-adapter/index.ts';
import { companionsOf, groupKindOf } from '../cards/groups.ts';
import { applyMoves, claim } from '../cards/moves.ts';
import { noteBoardEdits } from '../cards/outside-edits.ts';
import { cardSettingsOf, NO_CARD_SETTINGS } from '../cards/settings.ts';
import { planByOwnProof } from '../cards/sync.ts';
import { noteSettingsEdits } from '../loop/frozen-settings.ts';
import type { Stop, Waiting } from '../loop/limits.ts';
import { BUSY, reasonToRest, urgentStop } from '../loop/limits.ts';
import type { Loop } from '../loop/loop.ts';
import { restoreLosses } from '../loop/loop.ts';
import { prepareForStep } from '../loop/prepare.ts';
import { baselineOf, checkCommands } from '../loop/step-start.ts';
import { findStopFile } from '../loop/stop-file.ts';
import type { Worker } from '../loop/worker.ts';
import { resultsAt } from '../loop/worker.ts';
import { checksOf, openCycles, stepsInFlight } from '../state/state.ts';
import type { Subject } from './brief/subject.ts';
import type { Action } from './decide.ts';
import { decide } from './decide.ts';
import { finish } from './finish/finish.ts';
import { tryRemainingProofs } from './finish/verdict.ts';
import { tidyAfterChecks } from './judging/check-artifacts.ts';
import { beginMerge } from './landing/merge-step.ts';
import type { AtTip } from './landing/tip.ts';
import { branchProblem, goToTip } from './landing/tip.ts';
import type { Assessment, DecideAgain } from './look.ts';
import { afterMoves, again, hasManualChangeSince, look, TIP_HAS_MOVED } from './look.ts';
import { reopenGoneWork } from './looking/reopen-gone-work.ts';
import type { Briefing, Task } from './open.ts';
import { briefAgain, openCycle, reopenStep } from './open.ts';
import { takeUpCommands, takeUpServices } from './planning/take-up.ts';
import { saveProposal } from './planning/waiting.ts';
import type { Proposal } from './planning/weigh.ts';
import { weighProposal } from './planning/weigh.ts';
import { completeVerdicts } from './recording/recover.ts';
import type { StepReview } from './review/run.ts';
import { recordBranchWait, stampOfFiles, waitWhileStuck, wakeIfChanged } from './stuck.ts';

/** What a worker does next: give an agent this brief, have the last steps reviewed, wait, stop, or put a proposal to the person. */
export type Beginning = Briefing | StepReview | Waiting | Stop | Proposal;

const NEEDS_AN_AGENT: Action['kind'][] = ['card', 'brainstorm', 'propose', 'stuck'];

/** Makes the workspace ready, notes where the step starts, and opens its cycle. */
async function startStep(
  tip: AtTip,
  task: Task,
  subject: Omit<Subject, 'opening' | 'results'>,
): Promise<Briefing | DecideAgain> {
  const { loop, worker, results, status } = tip;
  const state = loop.ledger.read();
  const proofs = subject.others?.flatMap((card) => cardSettingsOf(card, state).verify ?? []) ?? [];
  const before = await baselineOf(worker, results, [...checkCommands(state.frozen, task.cardSettings), ...proofs]);
  await prepareForStep(loop, worker);
  const tidied = await tidyAfterChecks(tip);
  const now = worker.ref.kind === 'private' ? await worker.workspace.tidy([]) : tidied;
  // The person committed or switched while the checks ran, so their results are of something else.
  if (now.head !== status.head || now.branch !== status.branch || now.underWay) return TIP_HAS_MOVED;
  const tree = worker.workspace.startStep(now, loop.ledger.read().checkArtifacts);
  const briefing = openCycle(loop, worker, task, { ...tree, before, conflicts: [] }, { ...subject, results });
  return (await beginMerge(loop, worker, briefing.cycle)) ? briefing : TIP_HAS_MOVED;
}

/** Claims the like cards that go with this one. It stops at one that cannot be had, since those after it may need it. */
async function claimCompanions({ loop, worker, results }: AtTip, assessment: Assessment, first: Card): Promise<Card[]> {
  const claimed: Card[] = [];
  for (const each of companionsOf(first, loop.ledger.read(), assessment)) {
    const { verify } = cardSettingsOf(each, loop.ledger.read());
    const card = verify && (await results.run(verify)).passed ? undefined : claim(loop, each, worker.claim);
    if (!card) break;
    claimed.push(card);
  }
  return claimed;
}

/** A card whose proof holds already is handed off, and needs no agent. */
async function takeCard(tip: AtTip, assessment: Assessment, chosen: Card): Promise<Briefing | DecideAgain> {
  const { loop, worker } = tip;
  const handOff = await planByOwnProof(tip, chosen);
  if (handOff.length > 0) return again(afterMoves(tip, assessment, handOff));
  const card = claim(loop, chosen, worker.claim);
  if (!card) {
    const cards = assessment.cards.map((each) => (each.id === chosen.id ? loop.board.get(each.id) : each));
    return again(afterMoves(tip, assessment, [], cards));
  }
  const others = await claimCompanions(tip, assessment, card);
  const ids = [card, ...others].map(({ id }) => id);
  const earlier = assessment.cards.filter(({ id }) => assessment.claims[id] === 'own' && !ids.includes(id));
  applyMoves(
    loop,
    earlier.map(({ id }) => ({ kind: 'release', id })),
  );
  const task: Task = {
    purpose: 'card',
    cards: ids,
    group: groupKindOf(card, loop.ledger.read(), assessment.cards),
    title: card.title,
    cardSettings: cardSettingsOf(card, loop.ledger.read()),
  };
  return startStep(tip, task, { card, others, assessment });
}

async function askForCriteria(tip: AtTip, assessment: Assessment): Promise<Beginning | DecideAgain> {
  const weighed = await weighProposal(tip);
  if (weighed.kind === 'ask')
    return startStep(
      tip,
      { purpose: 'propose', cards: [], title: 'Propose criteria', cardSettings: NO_CARD_SETTINGS },
      { problem: weighed.problem, assessment },
    );
  await tidyAfterChecks(tip);
  saveProposal(tip.loop, weighed);
  return weighed;
}

async function carryOut(tip: AtTip, assessment: Assessment, action: Action): Promise<Beginning | DecideAgain> {
  switch (action.kind) {
    case 'card':
      return takeCard(tip, assessment, action.card);
    case 'brainstorm':
      return startStep(
        tip,
        { purpose: 'brainstorm', cards: [], title: 'Find a new angle', cardSettings: NO_CARD_SETTINGS },
        { assessment },
      );
    case 'propose':
      return askForCriteria(tip, assessment);
    case 'move':
      return again(afterMoves(tip, assessment, [action.move]));
    case 'look-again':
      return again(await look(tip, assessment.confirmation));
    case 'whole-suite':
      await tip.results.allTests();
      return again(await look(tip));
    case 'review-step':
      await tidyAfterChecks(tip);
      return { kind: 'review', tip };
    case 'finish':
      return finish(tip, assessment);
    case 'stuck':
      return waitWhileStuck(tip.loop, action.cause, assessment, await tidyAfterChecks(tip));
    case 'stop':
    case 'wait':
      if (action.kind === 'stop') await tryRemainingProofs(tip, assessment.cards);
      await tidyAfterChecks(tip);
      return action.kind === 'wait' ? { ...action, checks: checksOf(tip.results.frozen) } : action;
  }
}

/** What comes before any look at the branch: a stop, or a step that this worker has begun. */
async function unfinishedBusiness(loop: Loop, worker: Worker): Promise<Beginning | undefined> {
  restoreLosses(loop);
  await completeVerdicts(loop);
  const stop = urgentStop(loop.ledger.read(), await findStopFile(loop));
  if (stop) return stop;
  const own = openCycles(loop.ledger.read()).find((cycle) => cycle.worker === worker.id);
  if (own) return briefAgain(loop, worker, own);
  noteSettingsEdits(loop, { strict: false });
  const pending = loop.ledger.read().pending[worker.id];
  if (!pending) return undefined;
  noteBoardEdits(loop);
  return reasonToRest(loop.ledger.read(), worker.id, Date.now()) ?? reopenStep(loop, worker, pending);
}

/** Puts the worker's files on the branch's tip. It waits where the person is in the way. */
async function moveToTip(loop: Loop, worker: Worker): Promise<AtTip | Waiting> {
  const status = await goToTip(loop, worker);
  const problem = await branchProblem(loop, worker, status);
  if (problem) return recordBranchWait(loop, problem);
  wakeIfChanged(loop, status);
  worker.cache.noteOwnFiles(stampOfFiles(loop, status), { resting: false });
  takeUpCommands(loop, worker);
  await takeUpServices(loop, worker, status.head);
  const { frozen, manualChanges } = loop.ledger.read();
  return { loop, worker, status, manualChanges, results: await resultsAt(worker, frozen, status.head) };
}

/** Look, decide, act: until there is something for the worker to do. */
async function begin(loop: Loop, worker: Worker, { hasAgent }: { hasAgent: boolean }): Promise<Beginning> {
  for (;;) {
    const tip = (await unfinishedBusiness(loop, worker)) ?? (await moveToTip(loop, worker));
    if ('kind' in tip) return tip;
    await reopenGoneWork(tip);
    let assessment: Assessment | undefined = await look(tip);
    while (assessment && !hasManualChangeSince(tip)) {
      const action = decide(loop.ledger.read(), assessment, Date.now());
      const outcome = await carryOut(
        tip,
        assessment,
        !hasAgent && NEEDS_AN_AGENT.includes(action.kind) ? BUSY : action,
      );
      if (outcome.kind !== 'again') return outcome;
      assessment = outcome.assessment;
    }
  }
}

/** Before a wait, or the end of a process, the cache is told that much may change meanwhile. */
async function setResultsAside(loop: Loop, worker: Worker, beginning: Beginning): Promise<void> {
  const waits = beginning.kind === 'wait' && beginning.why !== 'busy';
  const asksPerson = beginning.kind === 'confirm';
  if (waits) worker.cache.noteChangeOutsideTree();
  if (waits && beginning.why !== 'interval') worker.workspaces.lookAgain();
  if (asksPerson || (waits && stepsInFlight(loop.ledger.read()).length === 0)) {
    const status = await worker.workspace.tidy(loop.ledger.read().checkArtifacts);
    worker.cache.noteOwnFiles(stampOfFiles(loop, status), { resting: true });
  }
  if (asksPerson || loop.ledger.read().run?.driver.kind === 'chat') worker.cache.save();
}

/** The first half of a cycle: look, decide, brief. With a cycle open for this worker, it returns that brief again. */
export function beginCycle(loop: Loop, worker: Worker): Promise<Beginning> {
  return worker.queueLock.hold(async () => {
    const beginning = await begin(loop, worker, { hasAgent: true });
    await setResultsAside(loop, worker, beginning);
    return beginning;
  });
}

/** All that begins a cycle short of calling an agent: the checks, their cards, and the finish. */
export function judgeTip(loop: Loop, worker: Worker): Promise<Beginning> {
  return worker.queueLock.hold(() => begin(loop, worker, { hasAgent: false }));
}
