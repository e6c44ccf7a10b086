import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Card } from '../../board-adapter/index.ts';
import {
  fitLearnings,
  LEARNINGS_BYTES,
  LEARNINGS_FILE,
  numberedFile,
  OLDER_LEARNINGS_FILE,
  readLearnings,
} from '../anchor/notes.ts';
import { AGENT_TAG } from '../cards/kinds.ts';
import { block, createFor, handOff } from '../cards/moves.ts';
import { hasTag, tagValue, withVerify } from '../cards/terms.ts';
import { hasNoteOf, withNote } from '../cards/text.ts';
import type { Landing, Verdict } from '../ledger/entries.ts';
import type { OpenCycle } from '../ledger/state.ts';
import { type Loop, writeAnchorFile } from '../loop/loop.ts';
import { notePinEdits } from '../loop/pin.ts';
import { isLoopsClaim } from '../loop/worker.ts';
import { Refusal } from '../system/errors.ts';
import { statIfPresent } from '../system/files.ts';
import { shortHash } from '../system/hash.ts';
import { maskSecrets } from '../system/secrets.ts';
import { phrase, renderTemplate } from '../system/templates.ts';
import { count, fenced, listSome, oneLine } from '../system/text.ts';
import { howToGetBack } from '../workspace/saves.ts';
import { leavesStepPending } from './record.ts';

function writeAttempt(loop: Loop, open: OpenCycle, verdict: Verdict, { commit, saved }: Landing): void {
  const { report, files, fileCount, detail, said } = verdict;
  const text = renderTemplate('attempt.md', {
    ...{
      cycle: open.cycle,
      card: open.card,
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

function noteOnCard(
  loop: Loop,
  id: number,
  open: OpenCycle,
  verdict: Verdict,
  { commit, saved }: Landing,
): Card | undefined {
  const { outcome, reason, doubts, said, detail } = verdict;
  const where = commit ? ` (${commit.slice(0, 7)})` : saved ? ` (saved at ${saved})` : '';
  const words = [...doubts.map((doubt) => `Doubt: ${doubt}`), ...verdict.notes, outcome !== 'kept' && (detail ?? said)]
    .filter(Boolean)
    .join('\n');
  try {
    return loop.board.update(id, (card) => {
      if (hasNoteOf(card, open.cycle)) return undefined;
      const body = withNote(card, `cycle-${open.cycle}`, `judged ${outcome}${where}: ${reason}`, words);
      return { body, claim: isLoopsClaim(loop, card.claimed_by) ? card.claimed_by : undefined };
    });
  } catch (error) {
    // The card was deleted or broken meanwhile. The ledger has the verdict all the same.
    if (error instanceof Refusal) return undefined;
    throw error;
  }
}

/** The cards that a verdict asks for. Each is made once, however often this runs. */
function makeCards(loop: Loop, open: OpenCycle, verdict: Verdict, { commit }: Landing): void {
  const { report, flaky = [], doubts } = verdict;
  const homeless = open.card === undefined && (commit !== undefined || doubts.length > 0);
  if (!report?.cards?.length && !report?.promote?.length && flaky.length === 0 && !homeless) return;
  const { cards } = loop.board.list();
  const titles = new Set(cards.map(({ title }) => title));
  for (const { title, body = '', verify } of open.purpose === 'propose' ? [] : (report?.cards ?? [])) {
    const fields = { title: maskSecrets(oneLine(title)), body: maskSecrets(verify ? withVerify(body, verify) : body) };
    if (fields.title && !titles.has(fields.title)) loop.board.create({ ...fields, status: 'todo', tags: [AGENT_TAG] });
    titles.add(fields.title);
  }
  for (const { id } of cards.filter((card) => report?.promote?.includes(card.id))) {
    loop.board.update(id, ({ status }) => (status === 'backlog' ? { status: 'todo' } : undefined));
  }
  for (const { id, name } of flaky) {
    const words = {
      fingerprint: shortHash('flaky', id),
      title: phrase('card.flaky.title', { name: oneLine(name) }),
      body: phrase('card.flaky.body'),
    };
    if (!cards.some((card) => tagValue(card, 'fp') === words.fingerprint))
      createFor(loop, 'flaky', words, { status: 'backlog', priority: 'low' });
  }
  if (!homeless) return;
  const tag = `cycle:${open.cycle}`;
  const title = maskSecrets(phrase('card.look.title', { cycle: open.cycle, summary: oneLine(verdict.reason, 100) }));
  const { id } =
    cards.find((card) => hasTag(card, tag)) ??
    loop.board.create({ title, status: 'review', tags: [AGENT_TAG, tag, 'unproven'] });
  if (commit && !loop.ledger.read().cards[id]?.commits.includes(commit))
    loop.ledger.append({ type: 'adopted', cycle: open.cycle, card: id, commit });
  if (doubts.length > 0) loop.ledger.append({ type: 'doubted', card: id, doubts });
  noteOnCard(loop, id, open, verdict, { commit });
}

/** A card that has a proof is handed off by that, when stock is next taken. */
function moveCard(loop: Loop, card: Card, open: OpenCycle, verdict: Verdict): void {
  const record = loop.ledger.read().cards[card.id];
  const { outcome, report, reason } = verdict;
  if (
    card.status !== 'in-progress' ||
    card.blocked ||
    !record ||
    leavesStepPending(verdict) ||
    outcome === 'interrupted'
  )
    return;
  const hasProof =
    open.terms.verify !== undefined || (tagValue(card, 'fp') !== undefined && tagValue(card, 'source') !== 'flaky');
  const needsNoStep = open.terms.research || !loop.repository;
  const saysDone = (report?.status ?? 'done') === 'done' && (outcome === 'kept' || outcome === 'unchanged');
  if (!hasProof && saysDone && (record.worked || needsNoStep))
    handOff(loop, card, report?.summary ?? 'the agent ended its turn', false);
  else if (report?.status === 'blocked')
    block(loop, card.id, report.summary ?? report.tried ?? verdict.said ?? 'the agent gave no reason');
  else if (record.attempts >= open.pin.settings.cardAttempts) {
    const reasons = new Set([reason, ...record.rejected.map((rejected) => rejected.reason).reverse()]);
    block(loop, card.id, `${count(record.attempts, 'cycle')} in a row kept nothing: ${[...reasons].join(' | ')}`);
  }
}

/** Derives attempts/, the learnings and the board from a finished cycle. It may be repeated. */
export function updateBoard(loop: Loop, open: OpenCycle): void {
  const { verdict, landing } = open;
  if (!verdict || !landing) return;
  notePinEdits(loop, { strict: false });
  writeAttempt(loop, open, verdict, landing);
  writeLearnings(loop, verdict.report?.learned);
  makeCards(loop, open, verdict, landing);
  const card = open.card === undefined ? undefined : noteOnCard(loop, open.card, open, verdict, landing);
  if (card) moveCard(loop, card, open, verdict);
  loop.ledger.append({ type: 'settled', cycle: open.cycle });
}
