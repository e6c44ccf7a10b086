import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  fitLearnings,
  LEARNINGS_BYTES,
  LEARNINGS_FILE,
  numberedFile,
  OLDER_LEARNINGS_FILE,
  readLearnings,
} from '../../config/notes.ts';
import { howToGetBack } from '../../git/saves/saves.ts';
import { noteSettingsEdits } from '../../loop/frozen-settings.ts';
import { type Loop, writeAnchorFile } from '../../loop/loop.ts';
import type { OpenCycle, Recorded } from '../../state/subjects/cycles.ts';
import { statIfPresent } from '../../system/files.ts';
import { maskSecrets } from '../../system/secrets.ts';
import { renderTemplate } from '../../system/templates.ts';
import { fenced, listSome, oneLine } from '../../system/text.ts';
import { CYCLE_KINDS } from '../kinds.ts';

function writeAttempt(loop: Loop, open: Recorded): void {
  const { commit, saved } = open.landing;
  const { verdict } = open;
  const { report, files, fileCount, detail, said } = verdict;
  const text = renderTemplate('attempt.md', {
    ...{
      cycle: open.cycle,
      card: open.cards.join(', '),
      title: oneLine(open.title),
      outcome: verdict.outcome,
      reason: verdict.reason,
      commit,
    },
    saved: saved && howToGetBack(saved),
    files:
      fileCount > files.length
        ? `${listSome(files, files.length)} and ${fileCount - files.length} more`
        : files.join(', '),
    ...{
      tried: report?.tried,
      next: report?.next,
      learned: report?.learned,
      doubts: verdict.doubts,
      notes: [...verdict.notes, ...open.notices],
    },
    detail: detail && fenced(detail),
    said: said && fenced(said),
  });
  writeAnchorFile(loop, numberedFile('attempts', open.cycle), text);
}

/** Also trims a file that was written by hand. What makes room is moved, not lost. */
function writeLearnings(loop: Loop, learned: string | undefined): void {
  if (!learned && (statIfPresent(join(loop.anchor, LEARNINGS_FILE))?.size ?? 0) <= LEARNINGS_BYTES) return;
  const { kept, older } = fitLearnings(readLearnings(loop.anchor), learned && maskSecrets(learned));
  if (older) appendFileSync(join(loop.anchor, OLDER_LEARNINGS_FILE), older);
  writeAnchorFile(loop, LEARNINGS_FILE, kept);
}

/** Derives attempts/, the learnings and the board from a finished cycle, and returns that. It may be repeated. */
export function updateBoard(loop: Loop, cycle: number): Recorded | undefined {
  const find = (): OpenCycle | undefined => loop.ledger.read().open[cycle];
  if (!find()?.landing) return undefined;
  noteSettingsEdits(loop, { strict: false });
  const recorded = find() as Recorded;
  writeAttempt(loop, recorded);
  writeLearnings(loop, recorded.verdict.report?.learned);
  CYCLE_KINDS[recorded.purpose].apply(loop, recorded);
  loop.ledger.append({ type: 'settled', cycle });
  return recorded;
}
