import type { CardSettings, Stamped } from './entries.ts';
import type { Conversation } from './verdict.ts';

/** Version 1 wrote the agent, the id and three amounts in one string. */
function unpackConversation(packed: string): Conversation {
  const [agent = '', id = '', ...amounts] = packed.split(' ');
  const [inputTokens, outputTokens, costUsd] = amounts.map(Number);
  return { agent, id, used: { inputTokens, outputTokens, costUsd } };
}

function fromVersion1(entry: Stamped): Stamped {
  if (entry.type === 'verdict' && typeof entry.verdict.conversation === 'string')
    return { ...entry, verdict: { ...entry.verdict, conversation: unpackConversation(entry.verdict.conversation) } };
  if (entry.type !== 'checked') return entry;
  const dod = entry.dod.map((result) =>
    result.command.startsWith('score of ') ? { ...result, isScore: true } : result,
  );
  return { ...entry, dod };
}

/** Up to version 3, work outside the checkout was done in a `worktree` or a `worker`. */
function withPrivateWorkspace(entry: Stamped): Stamped {
  if (entry.type === 'started' && entry.workspace !== 'checkout') return { ...entry, workspace: 'private' };
  if (entry.type !== 'opened' || !entry.workspace?.path) return entry;
  return { ...entry, workspace: { ...entry.workspace, kind: 'private' } };
}

/** Up to version 4 a cycle had one card at most, whose settings were its `terms`, and a brainstorm was an `angle`. */
function withListOfCards(entry: Stamped): Stamped {
  if (entry.type !== 'opened') return entry;
  const { card, terms: cardSettings, ...opening } = entry as typeof entry & { card?: number; terms: CardSettings };
  const purpose = (entry.purpose as string) === 'angle' ? 'brainstorm' : entry.purpose;
  return { ...opening, purpose, cardSettings, cards: card === undefined ? [] : [card] };
}

/** Each with the last version that needs it. */
const UPGRADES: [number, (entry: Stamped) => Stamped][] = [
  [1, fromVersion1],
  [3, withPrivateWorkspace],
  [4, withListOfCards],
];

/** An entry of any earlier version, in today's form. The file keeps its lines as they were written. */
export function upgrade(entry: Stamped): Stamped {
  return UPGRADES.reduce((older, [last, step]) => (entry.v <= last ? step(older) : older), entry);
}
