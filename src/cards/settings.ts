import type { Card } from '../../board-adapter/index.ts';
import type { CardSettings } from '../state/entries.ts';
import type { LoopState } from '../state/state.ts';
import { fenced } from '../system/text.ts';
import { labelOf } from './label.ts';

export const NO_CARD_SETTINGS: CardSettings = { mayEditTests: false, research: false };

/** Matches each top-level code block whole, so that a block quoted inside another is never seen. */
const CODE_BLOCK = /^(`{3,}|~{3,})([^\n`]*)\n([\s\S]*?)^\1[`~]*[ \t]*$/gm;

const isProof = (info = ''): boolean => info.trim().toLowerCase() === 'verify';

/** The body with this command as its proof, or with an empty one with none. */
export function withVerify(body: string, command: string): string {
  const rest = body.replace(CODE_BLOCK, (block, _fence, info) => (isProof(info) ? '' : block)).trim();
  return [rest, command && fenced(command, 'verify')].filter(Boolean).join('\n\n');
}

export function settingsOnCard(card: Card): CardSettings {
  const { fingerprint, mayEditTests = false, isResearch = false, isGroup } = labelOf(card);
  // A finding's text came from outside, so nothing in it is ever a command.
  const blocks = fingerprint ? [] : [...card.body.replaceAll('\r\n', '\n').matchAll(CODE_BLOCK)];
  const verify = blocks.find(([, , info]) => isProof(info))?.[3]?.trim() || undefined;
  return { verify, mayEditTests, research: isResearch, isGroup: isGroup || undefined };
}

/** The settings that count: an edit made during a cycle waits for `revise`. */
export function cardSettingsOf(card: Card, state: LoopState): CardSettings {
  const { verify, ...rest } = state.frozenCardSettings[card.id] ?? settingsOnCard(card);
  const isUnseen = state.unseenPermissions.includes(card.id) || undefined;
  return { ...rest, isUnseen, verify: verify === state.cards[card.id]?.weakProof ? undefined : verify };
}
