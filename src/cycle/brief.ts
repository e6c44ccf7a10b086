import { join, resolve } from 'node:path';
import type { Card } from '../../board-adapter/index.ts';
import { readGoalText } from '../anchor/goal-text.ts';
import { selectorOf } from '../anchor/locate.ts';
import { readLearnings, readSuggestion } from '../anchor/notes.ts';
import { isAboutScore, isOpen, isPersons } from '../cards/kinds.ts';
import { tagValue } from '../cards/terms.ts';
import { ownText, storedFinding } from '../cards/text.ts';
import type { CheckResults } from '../checks/results.ts';
import { rounded } from '../checks/score.ts';
import { ruleFiles } from '../discovery/project/rule-files.ts';
import type { Opening } from '../ledger/entries.ts';
import type { LoopState } from '../ledger/state.ts';
import { criterionFingerprint } from '../loop/dod.ts';
import type { Loop } from '../loop/loop.ts';
import type { Worker } from '../loop/worker.ts';
import { Refusal } from '../system/errors.ts';
import { ifPresent } from '../system/files.ts';
import { fill, phrase, renderTemplate } from '../system/templates.ts';
import { clip, clipStart, codeSpan, fenced, listSome, oneLine, readPersonsText } from '../system/text.ts';
import type { Assessment } from './assess.ts';

/** Beyond the person's own text. */
const BRIEF_BYTES = 8000;

export interface Subject {
  opening: Opening;
  card?: Card | undefined;
  /** Absent while a step is pending. */
  assessment?: Assessment | undefined;
  results?: CheckResults | undefined;
  /** Why the last proposal of criteria was of no use. */
  problem?: string | undefined;
}

type Size = (bytes: number) => number;

function cardValues(card: Card, { opening, assessment, results }: Subject, size: Size): object {
  const fingerprint = tagValue(card, 'fp');
  const findings = [...(assessment?.findings ?? []), assessment?.confirmation?.fault?.finding];
  const finding = findings.find((found) => found && found.fingerprint === fingerprint);
  const output = assessment?.criteria.find(
    (result) => !result.isScore && criterionFingerprint(result) === fingerprint,
  )?.output;
  const proof = results?.known.get(opening.terms.verify ?? '')?.result.output;
  const failure = (output ?? proof)?.trim();
  const found = finding?.body ?? storedFinding(card) ?? '';
  // Cut short, its own fences may be left open.
  const fitted = Buffer.byteLength(found) > size(3000) ? fenced(clip(found, size(3000))) : found;
  const check = finding?.check ?? opening.terms.verify;
  return {
    id: card.id,
    title: fingerprint ? fenced(card.title) : card.title,
    text: isPersons(card) || fingerprint ? ownText(card) : clip(ownText(card), size(2500)),
    finding: [fitted, failure && fenced(clipStart(failure, size(2000)))].filter(Boolean).join('\n\n'),
    check: check && !found.includes(check) && check.length < size(1000) && codeSpan(check),
  };
}

function historyValues(state: LoopState, { opening, card, assessment }: Subject, size: Size): object {
  const record = card && state.cards[card.id];
  const pending = state.pending[opening.worker]?.verdict;
  const detail = (text: string | undefined, bytes: number): string | undefined =>
    text && fenced(clip(text, size(bytes)));
  const rejected = record?.rejected.map(
    ({ cycle, tried, reason }) =>
      `Cycle ${cycle}${tried && ` (${oneLine(tried, size(200))})`}: ${oneLine(reason, size(600))}`,
  );
  const stuck =
    opening.purpose === 'angle'
      ? assessment?.cards.filter(isOpen).sort((a, b) => Number(b.blocked) - Number(a.blocked))
      : [];
  return {
    repair: pending?.outcome === 'repair' && {
      reason: clip(pending.reason, size(800)),
      detail: detail(pending.detail, 3000),
    },
    scores: state.score?.tried.map(
      ({ cycle, what, score, kept }) =>
        `Cycle ${cycle} (${oneLine(what, size(150))}): ${rounded(score.value)}${score.old === undefined ? '' : ` against ${rounded(score.old)}`}, ${kept ? 'kept' : 'not kept'}`,
    ),
    resumed: pending?.outcome === 'waiting',
    hasRejected: rejected?.length,
    rejected,
    rejectedDetail: detail(record?.detail, 1000),
    next: oneLine(record?.next ?? state.next ?? '', size(600)),
    stuck: stuck
      ?.slice(0, 8)
      .map(
        ({ id, title, status, block_reason }) =>
          `Card ${id} (${block_reason ? `blocked: ${oneLine(block_reason, size(250))}` : status}): ${codeSpan(oneLine(title, 100))}`,
      ),
  };
}

export function readBriefTemplate(loop: Loop, path: string): string {
  const template = ifPresent(() => readPersonsText(resolve(loop.anchor, path), 1 << 20));
  if (template === undefined)
    throw new Refusal(
      `LOOP.md names the brief template ${path}, which is not in ${loop.anchor}. Add it, or remove \`brief\`.`,
    );
  return template;
}

const spans = (items: string[]): string => listSome(items.map(codeSpan), 12);

function commonValues(
  loop: Loop,
  { cycle }: Opening,
): Record<'project' | 'goal' | 'select', string> & { cycle: number; chat: boolean } {
  const chat = loop.ledger.read().run?.driver.kind === 'chat';
  return { project: loop.project, cycle, goal: readGoalText(loop.anchor), chat, select: chat ? selectorOf(loop) : '' };
}

export function proposalBrief(loop: Loop, _worker: Worker, { opening, problem }: Subject): string {
  const green = spans(loop.ledger.read().pin.criteria.map(({ command }) => command));
  return renderTemplate('propose.md', { ...commonValues(loop, opening), problem, green });
}

export function workBrief(loop: Loop, worker: Worker, subject: Subject): string {
  const state = loop.ledger.read();
  const { opening, card, assessment } = subject;
  const { settings } = state.pin;
  const { root } = worker.workspace;
  const common = commonValues(loop, opening);
  const sentBack = card && state.cards[card.id]?.sentBack;
  const red = (assessment?.criteria ?? state.standing?.dod ?? [])
    .filter(({ passed }) => !passed)
    .map(({ command }) => codeSpan(command));
  const persons = {
    suggestions: opening.suggestions.map((name) => readSuggestion(loop.anchor, name)),
    sentBack: sentBack && (sentBack.note || phrase('card.sent-back')),
    red,
    target: spans(settings.target),
    protect: spans(settings.protect),
    verify: spans(settings.verify),
  };
  const fixed = {
    ...common,
    ...persons,
    hasRed: red.length > 0,
    standing: clip(state.run?.message ?? '', 2000),
    angle: opening.purpose === 'angle',
    mayEditTests: opening.terms.mayEditTests || settings.tests?.allowEdits,
    score: settings.score &&
      state.score && {
        command: codeSpan(settings.score.run),
        better: settings.score.better,
        best: rounded(state.score.best),
        baseline: rounded(state.score.baseline),
        noise: rounded(state.score.noise, 2),
        mustGain: isAboutScore(state, card),
      },
    worktree: worker.ref.path && codeSpan(worker.ref.path),
    invariants: renderTemplate('invariants.md').trimEnd(),
    ruleFiles: listSome(ruleFiles(root, join(root, settings.dir)), 6),
  };
  const template = settings.brief && readBriefTemplate(loop, settings.brief);
  const personsText = [
    common.goal,
    ...Object.values(persons).flat(),
    card && (isPersons(card) || tagValue(card, 'fp')) && ownText(card),
    template,
  ];
  const allowed = BRIEF_BYTES + Buffer.byteLength(personsText.filter(Boolean).join(''));
  const learnings = readLearnings(loop.anchor);
  for (let scale = 1; ; scale *= 0.75) {
    const size: Size = (bytes) => Math.ceil(bytes * scale);
    const values = {
      ...fixed,
      ...historyValues(state, subject, size),
      card: card && cardValues(card, subject, size),
      learnings: clipStart(learnings, size(4096)),
    };
    const brief = template ? fill(template, values) : renderTemplate('brief.md', values);
    if (Buffer.byteLength(brief) <= allowed || scale < 0.1) return brief;
  }
}
