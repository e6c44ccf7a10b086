import type { Card } from '../../board-adapter/index.ts';
import { chooseCard, sentBackCards } from '../cards/choose.ts';
import { withCards } from '../cards/match.ts';
import { claim, release } from '../cards/moves.ts';
import { noteBoardEdits } from '../cards/outside-edits.ts';
import { NO_TERMS, termsOf } from '../cards/terms.ts';
import { branchProblem, surveyTip } from '../landing/tip.ts';
import type { Opening } from '../ledger/entries.ts';
import { type OpenCycle, openCycles, type PendingStep, stepsInFlight } from '../ledger/state.ts';
import { BUSY, reasonToHold, reasonToRest, type Stop, urgentStop, type Waiting } from '../loop/limits.ts';
import { type Loop, queueLock, restoreLosses } from '../loop/loop.ts';
import { notePinEdits } from '../loop/pin.ts';
import {
  baselineOf,
  checkCommands,
  discardFooting,
  readStepStart,
  type StepStart,
  saveStepStart,
  stepStartOf,
} from '../loop/step-start.ts';
import { findStopFile } from '../loop/stop-file.ts';
import { waitingSuggestions } from '../loop/suggestions.ts';
import { readingsAt, type Worker } from '../loop/worker.ts';
import { withLongLock } from '../system/lock.ts';
import { meanwhile } from '../system/meanwhile.ts';
import { type Assessment, surveyAfterChecks, takeStock, tryProof } from './assess.ts';
import { renderBrief, type Subject } from './brief.ts';
import { crossFinishLine, tryRemainingProofs } from './finish-line.ts';
import { recordBranchWait, startHold, wakeIfChanged } from './hold.ts';
import { needsCriteria, type Proposal, weighProposal } from './proposal.ts';
import { completeVerdicts } from './recover.ts';

export interface Briefing {
  kind: 'brief';
  cycle: OpenCycle;
  brief: string;
  /** After a `waiting` report: the conversation to go on with. */
  conversation?: string | undefined;
}

export type Beginning = Briefing | Waiting | Stop | Proposal;

type Task = Pick<Opening, 'purpose' | 'card' | 'title' | 'terms'>;

interface Draft {
  opening: Opening;
  brief: string;
}

function draft(loop: Loop, worker: Worker, task: Task, base: string, subject: Omit<Subject, 'opening'>): Draft {
  const opening: Opening = {
    ...task,
    cycle: loop.ledger.read().lastCycle + 1,
    worker: worker.id,
    workspace: worker.ref,
    base,
    suggestions: task.purpose === 'propose' ? [] : waitingSuggestions(loop),
  };
  const brief = renderBrief(loop, worker, { ...subject, opening });
  loop.mirror?.refresh();
  return { opening, brief };
}

function open(loop: Loop, worker: Worker, { opening, brief }: Draft, footing: Omit<StepStart, 'brief'>): Briefing {
  const pending = loop.ledger.read().pending[worker.id];
  if (!pending) discardFooting(worker);
  saveStepStart(worker, { ...footing, brief });
  const cycle = loop.ledger.append({ type: 'opened', ...opening }).open[opening.cycle] as OpenCycle;
  return { kind: 'brief', cycle, brief, conversation: pending?.verdict.conversation };
}

/** The same words again, unless a runner has taken the cycle over from the chat that they were written for. */
function briefAgain(loop: Loop, worker: Worker, cycle: OpenCycle): Briefing {
  const takenOver = (loop.ledger.read().run?.startedAt ?? 0) > cycle.openedAt;
  const stored = takenOver ? undefined : readStepStart(worker)?.brief;
  const card = stored ? undefined : loop.board.list().cards.find(({ id }) => id === cycle.card);
  return { kind: 'brief', cycle, brief: stored ?? renderBrief(loop, worker, { opening: cycle, card }) };
}

async function goOnWith(loop: Loop, worker: Worker, pending: PendingStep, cards: Card[]): Promise<Beginning> {
  const { purpose, card, title, terms } = pending;
  const rest = reasonToRest(loop.ledger.read(), worker.id, Date.now());
  const subject = { card: cards.find(({ id }) => id === card) };
  if (rest) return rest;
  const footing = await stepStartOf(worker, pending);
  return open(
    loop,
    worker,
    draft(loop, worker, { purpose, card, title, terms }, footing.ground.base, subject),
    footing,
  );
}

async function openAfresh(
  loop: Loop,
  worker: Worker,
  stock: Assessment,
  task: Task,
  subject: Pick<Subject, 'card' | 'problem'>,
): Promise<Beginning> {
  const before = await baselineOf(stock.readings, checkCommands(loop.ledger.read().pin, task.terms));
  const [survey, drafted] = await meanwhile(surveyAfterChecks(loop, worker, stock), () =>
    draft(loop, worker, task, stock.survey.head, { ...subject, stock }),
  );
  // The person committed or switched while the checks ran, so their results are of something else.
  if (survey.head !== stock.survey.head || survey.branch !== stock.survey.branch) return begin(loop, worker);
  const ground = worker.workspace.startStep(survey, loop.ledger.read().byproducts);
  return open(loop, worker, drafted, { ground, before, conflicts: [] });
}

/** Claims the next card that needs an agent. One whose proof holds already is handed off on the way. */
async function takeCard(loop: Loop, worker: Worker, stock: Assessment): Promise<Card | undefined> {
  for (let card = chooseCard(loop, worker, stock); card; card = chooseCard(loop, worker, stock)) {
    const proven = await tryProof(loop, card, stock.readings);
    const claimed = proven ? undefined : claim(loop, card, worker.claim);
    if (claimed) {
      for (const other of stock.cards)
        if (other.claimed_by === worker.claim && other.id !== card.id) release(loop, other.id);
      return claimed;
    }
    stock.cards = withCards(stock.cards, [loop.board.get(card.id)]);
  }
  return undefined;
}

/** Undefined where the board has changed in a way that the DoD may depend on, so stock must be taken again. */
async function work(loop: Loop, worker: Worker, stock: Assessment): Promise<Beginning | undefined> {
  const state = loop.ledger.read();
  const rest = reasonToRest(state, worker.id, Date.now());
  if (rest) {
    if (rest.kind === 'stop') await tryRemainingProofs(loop, stock);
    await surveyAfterChecks(loop, worker, stock);
    return rest;
  }
  const othersBusy = stepsInFlight(state).length > 0;
  const listed = stock.cards;
  const card = reasonToHold(state, true) ? undefined : await takeCard(loop, worker, stock);
  if (card)
    return openAfresh(
      loop,
      worker,
      stock,
      { purpose: 'card', card: card.id, title: card.title, terms: termsOf(card, state) },
      { card },
    );
  if (othersBusy) return BUSY;
  if (stock.cards !== listed) return undefined;
  const cause = reasonToHold(state, false);
  if (cause) return startHold(loop, cause, stock, await surveyAfterChecks(loop, worker, stock));
  return openAfresh(loop, worker, stock, { purpose: 'angle', title: 'Find a new angle', terms: NO_TERMS }, {});
}

async function askForCriteria(loop: Loop, worker: Worker, stock: Assessment): Promise<Beginning> {
  const state = loop.ledger.read();
  if (stepsInFlight(state).length > 0) return BUSY;
  const rest = reasonToRest(state, worker.id, Date.now());
  const weighed = rest ?? (await weighProposal(state, stock.readings));
  if (weighed.kind !== 'ask') {
    await surveyAfterChecks(loop, worker, stock);
    return weighed;
  }
  return openAfresh(loop, worker, stock, { purpose: 'propose', title: 'Propose criteria', terms: NO_TERMS }, weighed);
}

/** Undefined where some of the green results are from before the last commit, and must be had again. */
async function meet(loop: Loop, worker: Worker, stock: Assessment): Promise<Beginning | undefined> {
  const state = loop.ledger.read();
  if (stepsInFlight(state).length > 0) return BUSY;
  const early = worker.memory.checks?.early.splice(0) ?? [];
  const again = early.filter((command) => state.pin.criteria.some((criterion) => criterion.command === command));
  for (const command of again) stock.readings.forget(command);
  if (again.length > 0) return undefined;
  await crossFinishLine(loop, worker, stock);
  await surveyAfterChecks(loop, worker, stock);
  const message =
    state.cycles === 0
      ? 'The Definition of Done passes already, so nothing was done.'
      : 'The Definition of Done passes.';
  return { kind: 'stop', reason: 'dod', message };
}

async function begin(loop: Loop, worker: Worker): Promise<Beginning> {
  restoreLosses(loop);
  await completeVerdicts(loop);
  const state = loop.ledger.read();
  const stop = urgentStop(state, await findStopFile(loop));
  if (stop) return stop;
  const own = openCycles(state).find((cycle) => cycle.worker === worker.id);
  if (own) return briefAgain(loop, worker, own);

  notePinEdits(loop, { strict: false });
  const pending = state.pending[worker.id];
  if (pending) return goOnWith(loop, worker, pending, noteBoardEdits(loop));
  const { landed } = worker.memory;
  delete worker.memory.landed;
  const survey = landed ?? (await surveyTip(loop, worker));
  const problem = branchProblem(loop, worker, survey);
  if (problem) return recordBranchWait(loop, problem);
  wakeIfChanged(loop, survey);
  const readings = readingsAt(worker, state.pin, survey.head);
  for (;;) {
    readings.forgetBoardReaders();
    const stock = {
      ...(await takeStock(loop, worker, readings, survey, noteBoardEdits(loop))),
      assumed: landed !== undefined,
    };
    const met = stock.criteria.every(({ passed }) => passed) && sentBackCards(stock.cards, state).length === 0;
    const step = needsCriteria(state, stock.criteria) ? askForCriteria : met ? meet : work;
    const beginning = await step(loop, worker, stock);
    if (beginning) return beginning;
  }
}

/** Steps 1 to 4 of the cycle. With a cycle already open for this worker, it returns that cycle's brief again. */
export function beginCycle(loop: Loop, worker: Worker): Promise<Beginning> {
  return withLongLock(queueLock(loop), () => begin(loop, worker));
}
