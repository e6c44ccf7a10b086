import { join } from 'node:path';
import { isOpen, isPlanned } from '../../cards/kinds.ts';
import { contextFile, readContexts, readSuggestion } from '../../config/notes.ts';
import type { Loop } from '../../loop/loop.ts';
import type { Worker } from '../../loop/worker.ts';
import { maskSecrets } from '../../system/secrets.ts';
import { renderTemplate } from '../../system/templates.ts';
import { clip, codeSpan, fenced, listSome, oneLine } from '../../system/text.ts';
import type { Subject } from '../brief/subject.ts';
import { commonValues, spans } from '../brief/subject.ts';
import { boxesToPlan, whyProposalIsOld } from './asked.ts';
import { planText } from './words.ts';

const PLAN_BYTES = 60_000;

function planExcerpt({ anchor }: Loop, plan: string): string {
  const { text = '' } = readContexts(anchor).find(({ file }) => file === contextFile(plan)) ?? {};
  // Its first paragraph is goal-loop's own.
  return fenced(clip(text.slice(text.indexOf('\n\n') + 2), PLAN_BYTES));
}

export function proposalBrief(loop: Loop, _worker: Worker, { opening, problem, assessment }: Subject): string {
  const { frozen, proposal, remarks, unplanned } = loop.ledger.read();
  const open = loop.board.list().cards.filter((card) => isPlanned(card) && isOpen(card));
  const commands = proposal?.criteria.map(({ command }) => `- ${codeSpan(command)}`) ?? [];
  const boxes = boxesToPlan(loop);
  const isForThisGoal = proposal && whyProposalIsOld(loop) !== 'goal';
  return renderTemplate('propose.md', {
    ...commonValues(loop, opening),
    problem,
    green: spans(assessment?.criteria.flatMap(({ command, passed }) => (passed ? command : [])) ?? []),
    redBefore: loop.ledger.read().lastResults?.failing,
    hasServices: Boolean(frozen.settings.services?.length),
    planFile: unplanned?.plan && {
      name: codeSpan(unplanned.plan),
      copy: codeSpan(join(loop.anchor, contextFile(unplanned.plan))),
      text: planExcerpt(loop, unplanned.plan),
    },
    hasBoxes: boxes.length > 0,
    boxes: boxes.map((box, index) => `${index + 1}. ${box}`),
    tests: frozen.settings.tests && codeSpan(frozen.settings.tests.run),
    open: listSome(
      open.map(({ id, title }) => `card ${id} (${oneLine(title, 80)})`),
      20,
    ),
    earlier: isForThisGoal && fenced(maskSecrets([planText(proposal.cards), ...commands].join('\n').trim())),
    remarks: [...new Set([...remarks, ...opening.suggestions])].map((name) => readSuggestion(loop.anchor, name)),
  });
}
