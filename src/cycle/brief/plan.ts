import { join } from 'node:path';
import type { Card } from '../../../board-adapter/index.ts';
import { isOpen, isPlanned } from '../../cards/kinds.ts';
import { partsOf } from '../../cards/proofs.ts';
import { ownText } from '../../cards/text.ts';
import type { LoopState } from '../../state/state.ts';
import { cardsInFlight } from '../../state/state.ts';
import { clip, codeSpan, fenced, listSome, oneLine } from '../../system/text.ts';
import type { Size } from './subject.ts';

/** Where a card stands among the others that were asked for. */
export function planValues(
  card: Card,
  cards: Card[],
  offered: number[],
  state: LoopState,
  size: Size,
): object | undefined {
  const plan = cards.filter(isPlanned);
  if (!isPlanned(card) || plan.length < 2) return undefined;
  const named = (some: Card[]): string =>
    listSome(
      some.map(({ id, title }) => `card ${id} (${oneLine(title, size(80) + 20)})`),
      4,
    );
  const busy = cardsInFlight(state);
  const whole = plan.find(({ id }) => id === card.parent);
  const parts = partsOf(card, plan);
  const others = plan.filter((other) => !offered.includes(other.id) && other !== whole && isOpen(other));
  return {
    finished: plan.filter((each) => !isOpen(each)).length,
    total: plan.length,
    whole: whole && named([whole]),
    wholeText: whole && ownText(whole) && fenced(clip(ownText(whole), size(1200))),
    parts: parts.some(isOpen) ? '' : named(parts),
    needs: named(plan.filter((other) => card.depends_on.includes(other.id) && !parts.includes(other))),
    busy: named(others.filter(({ id }) => busy.has(id))),
    later: named(others.filter(({ id }) => !busy.has(id))),
  };
}

/** Cuts the longest sections first, so that a short one at the end, such as the non-goals, is still there. */
function clipSections(text: string, bytes: number): string {
  const sections = text.split(/\n+(?=#{1,6} )/);
  const sizes = sections.map((section) => Buffer.byteLength(section) + 2).sort((a, b) => a - b);
  let left = bytes;
  const fits = sizes.findIndex((own, index) => {
    const isOver = own * (sizes.length - index) > left;
    if (!isOver) left -= own;
    return isOver;
  });
  const share = fits < 0 ? bytes : Math.max(60, Math.floor(left / (sizes.length - fits)));
  return clip(sections.map((section) => clip(section, share)).join('\n\n'), bytes);
}

/** What the plans say besides their tasks. Its headings go below the brief's own. */
export function contextValues(anchor: string, contexts: { file: string; text: string }[], size: Size): object[] {
  return contexts.slice(-3).map(({ file, text }, _, shown) => {
    const bytes = size(4000 / shown.length);
    const isCut = Buffer.byteLength(text) > bytes;
    const fitted = (isCut ? clipSections(text, bytes) : text).replace(/^#{1,2} /gm, '### ');
    // A code block may have lost its end.
    return {
      text: isCut ? fitted.replace(/^ *(`{3,}|~{3,}).*\n?/gm, '') : fitted,
      file: isCut && codeSpan(join(anchor, file)),
    };
  });
}
