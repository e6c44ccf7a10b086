import { isOpen } from '../../cards/kinds.ts';
import { readDocuments } from '../../config/documents.ts';
import type { FrozenSettings } from '../../config/settings.ts';
import { readBriefTemplate } from '../../cycle/brief/work.ts';
import { settingsDifference } from '../../loop/frozen-settings.ts';
import { pauseMessage } from '../../loop/limits.ts';
import type { Loop } from '../../loop/loop.ts';
import { runnerOf } from '../../loop/runner.ts';
import { findStopFile } from '../../loop/stop-file.ts';
import { isCopyOfAnother } from '../../loop/whereabouts.ts';
import { fold } from '../../state/fold.ts';
import { selectorOf } from '../../state/locate.ts';
import { emptyState, stepsInFlight } from '../../state/state.ts';
import { count, listSome, shellWord } from '../../system/text.ts';
import { causeAndFix, type Diagnosis, fault, faultOf, ok, warning } from './diagnosis.ts';

const COLUMNS = ['backlog', 'todo', 'in-progress', 'review', 'done'];
const BROKEN_CARDS_NAMED = 10;

/** Returns the checks that the next cycle would run: an edit made during a cycle may be the agent's, and is not run. */
export function* examineDocuments(loop: Loop): Generator<Diagnosis, FrozenSettings> {
  const state = loop.ledger.read();
  try {
    const { frozen, warnings } = readDocuments(loop.anchor);
    const mayBeAgents = stepsInFlight(state).length > 0 || state.unadoptedEdit !== undefined;
    const held = mayBeAgents ? settingsDifference(state.frozen, frozen) : [];
    const current = held.length > 0 ? state.frozen : frozen;
    if (current.settings.brief) readBriefTemplate(loop, current.settings.brief);
    yield ok(
      'documents',
      `GOAL.md and LOOP.md can be read: ${count(current.criteria.length, 'criterion', 'criteria')}.`,
    );
    for (const text of warnings) yield warning('documents', ...causeAndFix(text, 'Edit LOOP.md.'));
    if (held.length > 0)
      yield warning(
        'documents',
        `The checks were edited during a cycle, and the earlier ones still count: ${listSome(held)}`,
        `If the edit is yours: goal-loop revise${selectorOf(loop)}`,
      );
    if (current.criteria.length === 0 && !current.settings.score)
      yield warning(
        'documents',
        'The Definition of Done is empty, so a run begins by asking you to confirm criteria.',
        'Write your own in LOOP.md, or be there to confirm.',
      );
    return current;
  } catch (error) {
    yield faultOf('documents', error);
    return state.frozen;
  }
}

export function* examineBoard(loop: Loop): Generator<Diagnosis> {
  const { board } = loop;
  const missing = COLUMNS.filter((status) => !board.statuses().includes(status));
  if (missing.length > 0)
    yield fault(
      'board',
      `The board has no column ${missing.join(', ')}.`,
      `Add it to statuses in ${board.dir}/config.yml.`,
    );
  const { cards, broken } = board.list();
  for (const { file, problem } of broken.slice(0, BROKEN_CARDS_NAMED))
    yield fault('board', ...causeAndFix(`${file}: ${problem}`, 'Fix the file, or delete it.'));
  if (broken.length > BROKEN_CARDS_NAMED)
    yield fault('board', `${broken.length} cards are broken in all.`, 'goal-loop board list names them.');
  if (missing.length + broken.length === 0) yield ok('board', `The board can be read: ${count(cards.length, 'card')}.`);
  const blocked = cards.filter((card) => card.blocked && isOpen(card)).map(({ id }) => String(id));
  if (blocked.length > 0)
    yield warning(
      'board',
      `${blocked.length > 1 ? `Cards ${listSome(blocked, 10)} are` : `Card ${blocked[0]} is`} blocked. goal-loop status says why.`,
      `To have one tried again: goal-loop board${selectorOf(loop)} edit ID --unblock`,
    );
}

export async function* examineRun(loop: Loop): AsyncGenerator<Diagnosis> {
  const state = loop.ledger.read();
  const { run, wait, ended } = state;
  const select = selectorOf(loop);
  const runner = runnerOf(loop);
  if (state.newer) yield fault('loop', 'The ledger was written by a newer goal-loop.', 'Upgrade goal-loop.');
  // The state may come from its cache, which has not seen a line that broke since.
  for (const problem of fold(emptyState(), loop.ledger.history()).problems)
    yield warning('loop', ...causeAndFix(problem, 'Look at goal-loop log.'));
  const stopFile = await findStopFile(loop);
  if (stopFile) yield fault('loop', 'A STOP file keeps the loop from running.', `rm ${shellWord(stopFile)}`);
  const pause = pauseMessage(state);
  if (runner && isCopyOfAnother(loop))
    yield warning(
      'loop',
      'This repository was copied during a run, which stays with the original.',
      `goal-loop run${select} goes on here, apart from that.`,
    );
  else if (runner && !runner.alive)
    yield fault(
      'loop',
      `The runner (pid ${runner.pid}) died, and its agent may still be at work.`,
      `goal-loop run${select} picks up where it was; goal-loop stop${select} only cleans up.`,
    );
  else if (pause) yield warning('loop', causeAndFix(pause, '')[0], `goal-loop continue${select}`);
  else if (wait?.kind === 'hold' || wait?.kind === 'branch')
    yield warning('loop', wait.message, `Deal with that, then: goal-loop continue${select}`);
  else if (run) yield ok('loop', runner ? `Running, with pid ${runner.pid}.` : 'Running in a chat.');
  else if (ended?.reason === 'infra')
    yield warning('loop', ...causeAndFix(`The last run ended on a fault: ${ended.message}`, 'Fix it, and run again.'));
  else if (!stopFile) yield ok('loop', ended ? `Not running. The last run said: ${ended.message}` : 'Not started yet.');
}
