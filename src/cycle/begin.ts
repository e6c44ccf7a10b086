import type { Card } from '../../board-adapter/index.ts';
import { withCards } from '../cards/match.ts';
import { claim, release, reopen } from '../cards/moves.ts';
import { noteBoardEdits } from '../cards/outside-edits.ts';
import { createForCriterion, handOffMetCriteria, syncCards, tryProof } from '../cards/sync.ts';
import { NO_TERMS, termsOf } from '../cards/terms.ts';
import { type AtTip, branchProblem, goToTip } from '../landing/tip.ts';
import { openCycles } from '../ledger/state.ts';
import { recordScore, recordStanding, runCriteria, scoreCriterion } from '../loop/dod.ts';
import { reasonToRest, type Stop, urgentStop, type Waiting } from '../loop/limits.ts';
import { type Loop, queueLock, restoreLosses } from '../loop/loop.ts';
import { notePinEdits } from '../loop/pin.ts';
import { baselineOf, checkCommands } from '../loop/step-start.ts';
import { findStopFile } from '../loop/stop-file.ts';
import { resultsAt, type Worker } from '../loop/worker.ts';
import { withLongLock } from '../system/lock.ts';
import { type Assessment, assess } from './assess.ts';
import type { Subject } from './brief.ts';
import { tidyAfterChecks } from './byproducts.ts';
import { type Action, decide } from './decide.ts';
import { crossFinishLine, tryRemainingProofs } from './finish-line.ts';
import { recordBranchWait, startHold, wakeIfChanged } from './hold.ts';
import { type Briefing, briefAgain, openCycle, reopenStep, type Task } from './open.ts';
import { type Proposal, weighProposal } from './proposal.ts';
import { completeVerdicts } from './recover.ts';

export type Beginning = Briefing | Waiting | Stop | Proposal;

/** The action changed what the decision rests on. */
interface Reassessed {
  kind: 'reassessed';
  assessment: Assessment;
}

/** Brings the board, the score and the standing up to date with the checks, and assesses the result. */
async function syncAndAssess({ loop, worker, results, status }: AtTip): Promise<Assessment> {
  results.forgetBoardReaders();
  const { cards, findings } = await syncCards(loop, worker, results, status.head);
  await recordScore(loop, results, status.head);
  const state = loop.ledger.read();
  const criteria = [...(await runCriteria(state, results)), ...scoreCriterion(state)];
  const synced = { cards: handOffMetCriteria(loop, cards, criteria), findings, criteria };
  recordStanding(loop, criteria, results, findings.length);
  return assess(loop, worker, results, synced);
}

function afterMove({ loop, worker, results }: AtTip, before: Assessment, card: Card): Reassessed {
  const assessment = assess(loop, worker, results, { ...before, cards: withCards(before.cards, [card]) });
  return { kind: 'reassessed', assessment: { ...assessment, boardChanged: true } };
}

async function startStep(tip: AtTip, task: Task, subject: Omit<Subject, 'opening' | 'results'>): Promise<Beginning> {
  const { loop, worker, results, status } = tip;
  const before = await baselineOf(results, checkCommands(loop.ledger.read().pin, task.terms));
  const now = await tidyAfterChecks(tip);
  // The person committed or switched while the checks ran, so their results are of something else.
  if (now.head !== status.head || now.branch !== status.branch) return begin(loop, worker);
  const tree = worker.workspace.startStep(now, loop.ledger.read().byproducts);
  return openCycle(loop, worker, task, { ...tree, before, conflicts: [] }, { ...subject, results });
}

/** A card whose proof holds already is handed off, and needs no agent. */
async function takeCard(tip: AtTip, assessment: Assessment, chosen: Card): Promise<Beginning | Reassessed> {
  const { loop, worker, results } = tip;
  const card = (await tryProof(loop, chosen, results)) ? undefined : claim(loop, chosen, worker.claim);
  if (!card) return afterMove(tip, assessment, loop.board.get(chosen.id));
  for (const { id } of assessment.cards) if (assessment.claims[id] === 'own' && id !== card.id) release(loop, id);
  const task: Task = { purpose: 'card', card: card.id, title: card.title, terms: termsOf(card, loop.ledger.read()) };
  return startStep(tip, task, { card, assessment });
}

async function askForCriteria(tip: AtTip): Promise<Beginning> {
  const weighed = await weighProposal(tip);
  if (weighed.kind === 'ask')
    return startStep(tip, { purpose: 'propose', title: 'Propose criteria', terms: NO_TERMS }, weighed);
  await tidyAfterChecks(tip);
  return weighed;
}

async function carryOut(tip: AtTip, assessment: Assessment, action: Action): Promise<Beginning | Reassessed> {
  const { loop, results } = tip;
  switch (action.kind) {
    case 'card':
      return takeCard(tip, assessment, action.card);
    case 'add-card':
      return afterMove(tip, assessment, createForCriterion(loop, action.criterion));
    case 'reopen-card':
      return afterMove(tip, assessment, reopen(loop, action.card, 'todo'));
    case 'reassess':
      for (const command of action.commands) results.forget(command);
      return { kind: 'reassessed', assessment: await syncAndAssess(tip) };
    case 'angle':
      return startStep(tip, { purpose: 'angle', title: 'Find a new angle', terms: NO_TERMS }, { assessment });
    case 'propose':
      return askForCriteria(tip);
    case 'hold':
      return startHold(loop, action.cause, assessment, await tidyAfterChecks(tip));
    case 'met':
      return crossFinishLine(tip, assessment);
    case 'stop':
    case 'wait':
      if (action.kind === 'stop') await tryRemainingProofs(tip, assessment.cards);
      await tidyAfterChecks(tip);
      return action;
  }
}

async function begin(loop: Loop, worker: Worker): Promise<Beginning> {
  restoreLosses(loop);
  await completeVerdicts(loop);
  const stop = urgentStop(loop.ledger.read(), await findStopFile(loop));
  if (stop) return stop;
  const own = openCycles(loop.ledger.read()).find((cycle) => cycle.worker === worker.id);
  if (own) return briefAgain(loop, worker, own);

  notePinEdits(loop, { strict: false });
  const pending = loop.ledger.read().pending[worker.id];
  if (pending) {
    const cards = noteBoardEdits(loop);
    return reasonToRest(loop.ledger.read(), worker.id, Date.now()) ?? reopenStep(loop, worker, pending, cards);
  }
  const status = await goToTip(loop, worker);
  const problem = await branchProblem(loop, worker, status);
  if (problem) return recordBranchWait(loop, problem);
  wakeIfChanged(loop, status);
  const tip: AtTip = { loop, worker, status, results: await resultsAt(worker, loop.ledger.read().pin, status.head) };
  for (let assessment = await syncAndAssess(tip); ; ) {
    const outcome = await carryOut(tip, assessment, decide(loop.ledger.read(), assessment, Date.now()));
    if (outcome.kind !== 'reassessed') return outcome;
    assessment = outcome.assessment;
  }
}

/** Assesses, decides, and carries the action out. With a cycle open for this worker, it returns that brief again. */
export function beginCycle(loop: Loop, worker: Worker): Promise<Beginning> {
  return withLongLock(queueLock(loop), async () => {
    worker.cache.noteBeginning(worker.id);
    const beginning = await begin(loop, worker);
    if (beginning.kind === 'wait' && beginning.why !== 'busy') worker.cache.noteWait(worker.id);
    return beginning;
  });
}
