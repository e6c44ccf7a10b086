import type { Card } from '../../board-adapter/index.ts';
import { dropGoneDoubts } from '../cards/doubts.ts';
import { reopenGoneWork } from '../cards/lapse.ts';
import { withCards } from '../cards/match.ts';
import { claim, createFor, release, reopen } from '../cards/moves.ts';
import { noteBoardEdits } from '../cards/outside-edits.ts';
import { tryProof } from '../cards/proofs.ts';
import { archiveOldCriteria, createForCriterion, handOffMetCriteria, syncCards } from '../cards/sync.ts';
import { NO_TERMS, termsOf } from '../cards/terms.ts';
import { beginMerge } from '../landing/merge-step.ts';
import { type AtTip, branchProblem, goToTip, tipOf } from '../landing/tip.ts';
import { openCycles, stepsInFlight } from '../ledger/state.ts';
import { recordStanding, runCriteria } from '../loop/dod.ts';
import { BUSY, reasonToRest, type Stop, urgentStop, type Waiting } from '../loop/limits.ts';
import { type Loop, queueLock, restoreLosses } from '../loop/loop.ts';
import { notePinEdits } from '../loop/pin.ts';
import { notReadyError, prepareForStep } from '../loop/prepare.ts';
import { recordScore, scoreCriterion } from '../loop/score.ts';
import { baselineOf, checkCommands } from '../loop/step-start.ts';
import { findStopFile } from '../loop/stop-file.ts';
import { resultsAt, type Worker } from '../loop/worker.ts';
import { withLongLock } from '../system/lock.ts';
import { type Assessment, assess } from './assess.ts';
import type { Subject } from './brief/subject.ts';
import { tidyAfterChecks } from './byproducts.ts';
import { controlTip } from './control.ts';
import { type Action, decide } from './decide.ts';
import type { Confirmation } from './finish-line/confirm.ts';
import { confirmOnCommit } from './finish-line/confirm.ts';
import { crossFinishLine, tryRemainingProofs } from './finish-line/cross.ts';
import { tellFirstLook, verifyGoalIsNotAboutChanges } from './first-look.ts';
import { recordBranchWait, stampOfFiles, startHold, wakeIfChanged } from './hold.ts';
import { type Briefing, briefAgain, openCycle, reopenStep, type Task } from './open.ts';
import { saveProposal } from './planning/waiting.ts';
import { type Proposal, weighProposal } from './planning/weigh.ts';
import { completeVerdicts } from './recover.ts';
import { settleReview } from './review/findings.ts';
import { runReviewer } from './review/run.ts';
import { followUpSelections, verifySuiteEnds } from './selection/follow-up.ts';
import { verifySuiteSeesWorkspace } from './sight.ts';

export type Beginning = Briefing | Waiting | Stop | Proposal;

const NEED_A_RUN: Action['kind'][] = ['card', 'angle', 'propose', 'hold'];

/** The action changed what the decision rests on. */
interface Reassessed {
  kind: 'reassessed';
  assessment: Assessment;
}

/** Brings the board, the score and the standing up to date with the checks, and assesses the result. */
async function syncAndAssess(tip: AtTip, confirmation?: Confirmation): Promise<Assessment> {
  const { loop, worker, results, status } = tip;
  await verifySuiteEnds(tip);
  await controlTip(tip);
  await results.tryServices();
  if (results.notReady) throw notReadyError(results.notReady);
  await tellFirstLook(tip);
  await verifySuiteSeesWorkspace(tip);
  await followUpSelections(tip);
  settleReview(loop);
  results.forgetBoardReaders();
  const { cards, findings } = await syncCards(loop, worker, results, status.head);
  await dropGoneDoubts(loop, worker, status.head);
  await recordScore({ loop, worker, status }, results);
  const state = loop.ledger.read();
  const commands = await runCriteria(state, results);
  const wasRed = state.wasRed || commands.some(({ passed, broke }) => !passed && !broke);
  const criteria = [...commands, ...scoreCriterion({ ...state, wasRed })];
  const reviewer = worker.workspace.inGit && state.kept > 0 && worker.reviewerFor?.(state.pin.settings);
  const review = reviewer ? { when: reviewer.when, commit: status.head } : undefined;
  const synced = {
    cards: archiveOldCriteria(loop, handOffMetCriteria(loop, cards, criteria), criteria),
    findings,
    criteria,
    confirmation,
    review,
  };
  recordStanding({ loop, worker, commit: status.head }, criteria, results, findings.length);
  return assess(loop, worker, synced);
}

function afterMove({ loop, worker }: AtTip, before: Assessment, card: Card): Reassessed {
  const assessment = assess(loop, worker, { ...before, cards: withCards(before.cards, [card]) });
  return { kind: 'reassessed', assessment: { ...assessment, boardChanged: true } };
}

async function startStep(tip: AtTip, task: Task, subject: Omit<Subject, 'opening' | 'results'>): Promise<Beginning> {
  const { loop, worker, results, status } = tip;
  const before = await baselineOf(worker, results, checkCommands(loop.ledger.read().pin, task.terms));
  await prepareForStep(loop, worker);
  const tidied = await tidyAfterChecks(tip);
  const now = worker.ref.kind === 'private' ? await worker.workspace.tidy([]) : tidied;
  // The person committed or switched while the checks ran, so their results are of something else.
  if (now.head !== status.head || now.branch !== status.branch || now.underWay) return begin(loop, worker);
  const tree = worker.workspace.startStep(now, loop.ledger.read().byproducts);
  const briefing = openCycle(loop, worker, task, { ...tree, before, conflicts: [] }, { ...subject, results });
  return (await beginMerge(loop, worker, briefing.cycle)) ? briefing : begin(loop, worker);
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
  saveProposal(tip.loop, weighed);
  return weighed;
}

async function hasMoved({ loop, worker, status }: AtTip): Promise<boolean> {
  return worker.workspace.inGit && (await tipOf(loop)) !== status.head;
}

async function carryOut(tip: AtTip, assessment: Assessment, action: Action): Promise<Beginning | Reassessed> {
  const { loop } = tip;
  switch (action.kind) {
    case 'card':
      return takeCard(tip, assessment, action.card);
    case 'add-card':
      return afterMove(tip, assessment, createForCriterion(loop, action.criterion));
    case 'reopen-card':
      return afterMove(tip, assessment, reopen(loop, action.card, 'todo'));
    case 'reassess':
      return { kind: 'reassessed', assessment: await syncAndAssess(tip, assessment.confirmation) };
    case 'full-run':
      await tip.results.allTests();
      return { kind: 'reassessed', assessment: await syncAndAssess(tip) };
    case 'confirm': {
      await verifyGoalIsNotAboutChanges(tip);
      const confirmation = await confirmOnCommit(tip);
      // The person may have committed while that ran.
      if (await hasMoved(tip)) return begin(loop, tip.worker, tip.withTurns);
      return {
        kind: 'reassessed',
        assessment: confirmation ? { ...assessment, confirmation } : await syncAndAssess(tip),
      };
    }
    case 'review':
      await runReviewer(tip, action.final);
      if (await hasMoved(tip)) return begin(loop, tip.worker, tip.withTurns);
      return { kind: 'reassessed', assessment: await syncAndAssess(tip, assessment.confirmation) };
    case 'add-finding':
      return afterMove(
        tip,
        assessment,
        createFor(loop, 'criterion', action.finding, { status: 'todo', priority: 'high' }),
      );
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

async function begin(loop: Loop, worker: Worker, withTurns = true): Promise<Beginning> {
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
  worker.cache.noteOwnFiles(stampOfFiles(loop, status), { resting: false });
  const tip: AtTip = {
    loop,
    worker,
    status,
    withTurns,
    results: await resultsAt(worker, loop.ledger.read().pin, status.head),
  };
  await reopenGoneWork(tip);
  for (let assessment = await syncAndAssess(tip); ; ) {
    const action = decide(loop.ledger.read(), assessment, Date.now());
    const outcome = await carryOut(tip, assessment, withTurns || !NEED_A_RUN.includes(action.kind) ? action : BUSY);
    if (outcome.kind !== 'reassessed') return outcome;
    assessment = outcome.assessment;
  }
}

/** Assesses, decides, and carries the action out. With a cycle open for this worker, it returns that brief again. */
export function beginCycle(loop: Loop, worker: Worker): Promise<Beginning> {
  return withLongLock(queueLock(loop), async () => {
    const beginning = await begin(loop, worker);
    const waits = beginning.kind === 'wait' && beginning.why !== 'busy';
    const isLastCall = beginning.kind === 'confirm' || loop.ledger.read().run?.driver.kind === 'chat';
    if (waits) worker.cache.noteChangeOutsideTree();
    if (waits && beginning.why !== 'interval') worker.workspaces.lookAgain();
    if (beginning.kind === 'confirm' || (waits && !stepsInFlight(loop.ledger.read()).length))
      worker.cache.noteOwnFiles(stampOfFiles(loop, await worker.workspace.tidy(loop.ledger.read().byproducts)), {
        resting: true,
      });
    if (isLastCall) worker.cache.save();
    return beginning;
  });
}

/** All that begins a cycle short of calling an agent: the checks, their cards, and the finish line. */
export function judgeTip(loop: Loop, worker: Worker): Promise<Beginning> {
  return withLongLock(queueLock(loop), () => begin(loop, worker, false));
}
