export { Board } from './board.ts';
export { type Card, cardJson, type NewCard } from './card.ts';
export { parseCard } from './card-text.ts';
export type { CardChange } from './change.ts';
export { ARCHIVED, type BoardConfig, isTerminal } from './config.ts';
export { BoardError } from './error.ts';
