import { join, resolve } from 'node:path';
import { isAboutScore, isPersons } from '../../cards/kinds.ts';
import { labelOf } from '../../cards/label.ts';
import { ownText } from '../../cards/text.ts';
import { ruleFiles } from '../../checks/detect/rule-files.ts';
import { rounded } from '../../checks/score.ts';
import { servicesWords } from '../../checks/services/with-services.ts';
import { readContexts, readLearnings, readSuggestion } from '../../config/notes.ts';
import type { Loop } from '../../loop/loop.ts';
import { saveLog } from '../../loop/loop.ts';
import { isSandboxed } from '../../loop/sandbox.ts';
import type { Worker } from '../../loop/worker.ts';
import { Refusal } from '../../system/errors.ts';
import { ifPresent } from '../../system/files.ts';
import { shortHash } from '../../system/hash.ts';
import { fill, phrase, renderTemplate } from '../../system/templates.ts';
import { clip, clipStart, codeSpan, listSome, readPersonsText } from '../../system/text.ts';
import { cardValues, failedCheckOf } from './card.ts';
import { groupText, totalsValues } from './group.ts';
import { historyValues } from './history.ts';
import { contextValues, planValues } from './plan.ts';
import { commonValues, type Size, type Subject, spans } from './subject.ts';

/** Beyond the person's own text. */
const BRIEF_BYTES = 8000;
/** A longer goal goes last, so that the rules, the report and the task come within what a hook may print. */
const SHORT_GOAL_BYTES = 2000;

export function readBriefTemplate(loop: Loop, path: string): string {
  const template = ifPresent(() => readPersonsText(resolve(loop.anchor, path), 1 << 20));
  if (template === undefined)
    throw new Refusal(
      `LOOP.md names the brief template ${path}, which is not in ${loop.anchor}. Add it, or remove \`brief\`.`,
    );
  return template;
}

export function workBrief(loop: Loop, worker: Worker, subject: Subject): string {
  const state = loop.ledger.read();
  const { opening, card, assessment } = subject;
  const { settings } = state.frozen;
  const { root } = worker.workspace;
  const common = commonValues(loop, opening);
  const sentBack = card && state.cards[card.id]?.sentBack;
  // A pending step may have turned green what was red under it.
  const criteria = assessment?.criteria ?? (state.pending[opening.worker] ? [] : state.lastResults?.dod) ?? [];
  const red = criteria.filter(({ passed }) => !passed).map(({ command }) => command);
  const failed = card && failedCheckOf(card, subject);
  const log = failed && join(loop.anchor, saveLog(loop, `check-${shortHash(failed.command)}`, failed.output));
  const cards = assessment?.cards ?? loop.board.list().cards;
  const contexts = readContexts(loop.anchor);
  const group = groupText(subject, state, common.chat);
  const persons = {
    suggestions: opening.suggestions.map((name) => readSuggestion(loop.anchor, name)),
    sentBack: sentBack && (sentBack.note || phrase('card.sent-back')),
    red: red.map(codeSpan),
    target: spans(settings.target),
    protect: spans(settings.protect),
    verify: spans(settings.verify),
  };
  const fixed = {
    ...common,
    ...persons,
    group,
    totals: card && totalsValues(card, subject),
    hasRed: red.length > 0,
    mayCorrect: red.some((command) => state.proposed.includes(command)),
    isLongGoal: Buffer.byteLength(common.goal) > SHORT_GOAL_BYTES,
    tests: settings.tests && codeSpan(clip(settings.tests.run, 500)),
    folder: settings.dir !== '.' && codeSpan(settings.dir),
    standing: clip(state.run?.message ?? '', 2000),
    angle: opening.purpose === 'brainstorm',
    mayEditTests: opening.cardSettings.mayEditTests || settings.tests?.allowEdits,
    score: settings.score &&
      state.score && {
        command: codeSpan(settings.score.run),
        better: settings.score.better,
        best: rounded(state.score.best),
        baseline: rounded(state.score.baseline),
        noise: rounded(state.score.noise, 2),
        mustGain: isAboutScore(state, card),
      },
    services: state.run?.driver.kind === 'runner' && servicesWords(settings),
    awaitedServices: state.awaitedServices.map(({ start, ready }) => ({
      start: codeSpan(start),
      ready: codeSpan(ready),
    })),
    sandboxed: state.run?.driver.kind === 'runner' && isSandboxed(state),
    jobsEnd: isSandboxed(state) || !worker.executor.isLocal || state.run?.agent === 'codex',
    worktree: worker.ref.path && codeSpan(worker.ref.path),
    invariants: renderTemplate('invariants.md').trimEnd(),
    ruleFiles: listSome(ruleFiles(root, join(root, settings.dir)), 6),
  };
  const template = settings.brief && readBriefTemplate(loop, settings.brief);
  const personsText = [
    common.goal,
    ...Object.values(persons).flat(),
    card && (isPersons(card) || labelOf(card).fingerprint) && ownText(card),
    template,
    group,
  ];
  const allowed = BRIEF_BYTES + Buffer.byteLength(personsText.filter(Boolean).join(''));
  const learnings = readLearnings(loop.anchor);
  for (let scale = 1; ; scale *= 0.75) {
    const size: Size = (bytes) => Math.ceil(bytes * scale);
    const values = {
      ...fixed,
      ...historyValues(loop, state, subject, size),
      card: card && cardValues(card, subject, { log, state }, size),
      plan: card && planValues(card, cards, opening.cards, state, size),
      contexts: contextValues(loop.anchor, contexts, size),
      learnings: clipStart(learnings, size(4096)),
    };
    const brief = template ? fill(template, values) : renderTemplate('brief.md', values);
    if (Buffer.byteLength(brief) <= allowed || scale < 0.1) return brief;
  }
}
