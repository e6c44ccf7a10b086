import type { Card } from '../../board-adapter/index.ts';
import type { CardTerms } from '../ledger/entries.ts';
import type { LoopState } from '../ledger/state.ts';
import { fenced } from '../system/text.ts';

/** A card that is finished when its parts are. */
export const GROUP_TAG = 'group';
export const NO_TERMS: CardTerms = { mayEditTests: false, research: false };

/** Matches each top-level code block whole, so that a block quoted inside another is never seen. */
const CODE_BLOCK = /^(`{3,}|~{3,})([^\n`]*)\n([\s\S]*?)^\1[`~]*[ \t]*$/gm;

const isProof = (info = ''): boolean => info.trim().toLowerCase() === 'verify';

export function tagValue(card: Card, key: string): string | undefined {
  return card.tags.find((tag) => tag.startsWith(`${key}:`))?.slice(key.length + 1);
}

export function hasTag(card: Card, tag: string): boolean {
  return card.tags.some((own) => own.toLowerCase() === tag);
}

/** The body with this command as its proof, or with an empty one with none. */
export function withVerify(body: string, command: string): string {
  const rest = body.replace(CODE_BLOCK, (block, _fence, info) => (isProof(info) ? '' : block)).trim();
  return [rest, command && fenced(command, 'verify')].filter(Boolean).join('\n\n');
}

export function termsOnCard(card: Card): CardTerms {
  // A finding's text came from outside, so nothing in it is ever a command.
  const blocks = tagValue(card, 'fp') ? [] : [...card.body.replaceAll('\r\n', '\n').matchAll(CODE_BLOCK)];
  const verify = blocks.find(([, , info]) => isProof(info))?.[3]?.trim() || undefined;
  return {
    verify,
    mayEditTests: hasTag(card, 'may-edit-tests'),
    research: hasTag(card, 'research'),
    isGroup: hasTag(card, GROUP_TAG) || undefined,
  };
}

/** The terms that count: an edit made during a cycle waits for `revise`. */
export function termsOf(card: Card, state: LoopState): CardTerms {
  return state.pinnedTerms[card.id] ?? termsOnCard(card);
}
