import { isOpen, isPlanned } from '../../cards/kinds.ts';
import { readSuggestion } from '../../config/notes.ts';
import type { Loop } from '../../loop/loop.ts';
import type { Worker } from '../../loop/worker.ts';
import { maskSecrets } from '../../system/secrets.ts';
import { renderTemplate } from '../../system/templates.ts';
import { codeSpan, fenced, listSome, oneLine } from '../../system/text.ts';
import type { Subject } from '../brief/subject.ts';
import { commonValues, spans } from '../brief/subject.ts';
import { planText } from './words.ts';

export function proposalBrief(loop: Loop, _worker: Worker, { opening, problem }: Subject): string {
  const { frozen, proposal, remarks } = loop.ledger.read();
  const open = loop.board.list().cards.filter((card) => isPlanned(card) && isOpen(card));
  const commands = proposal?.criteria.map(({ command }) => `- ${codeSpan(command)}`) ?? [];
  return renderTemplate('propose.md', {
    ...commonValues(loop, opening),
    problem,
    green: spans(frozen.criteria.map(({ command }) => command)),
    tests: frozen.settings.tests && codeSpan(frozen.settings.tests.run),
    open: listSome(
      open.map(({ id, title }) => `card ${id} (${oneLine(title, 80)})`),
      20,
    ),
    earlier: proposal && fenced(maskSecrets([planText(proposal.cards), ...commands].join('\n').trim())),
    remarks: [...new Set([...remarks, ...opening.suggestions])].map((name) => readSuggestion(loop.anchor, name)),
  });
}
