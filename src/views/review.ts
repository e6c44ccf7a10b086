import type { Card } from '../../board-adapter/index.ts';
import { openDoubts } from '../cycle/card-kinds.ts';
import type { Loop } from '../cycle/loop.ts';
import type { LoopState } from '../ledger/state.ts';
import { tryGit } from '../system/git.ts';
import { clip, oneLine, plain } from '../system/text.ts';
import { bold, cyan, dim, green, red, yellow } from './style.ts';

export interface ReviewItem {
  id: number;
  title: string;
  status: string;
  proof: string;
  proven: boolean;
  doubts: string[];
  commits: string[];
}

const MOST_DIFF_BYTES = 2 << 20;

export function reviewItem(card: Card, state: LoopState): ReviewItem {
  const { handOff, commits = [] } = state.cards[card.id] ?? {};
  const { id, title, status } = card;
  return {
    id,
    title,
    status,
    proof: handOff?.proof ?? '',
    proven: handOff?.proven ?? false,
    doubts: openDoubts(card, state),
    commits,
  };
}

/** The cards in review, and any other with a doubt. Doubts come first. */
export function waitingForReview(loop: Loop): ReviewItem[] {
  const state = loop.ledger.read();
  const items = loop.board
    .list()
    .cards.filter((card) => card.status === 'review' || openDoubts(card, state).length > 0)
    .map((card) => reviewItem(card, state));
  return items.sort((a, b) => Math.sign(b.doubts.length) - Math.sign(a.doubts.length));
}

export async function reviewDetail(loop: Loop, id: number): Promise<ReviewItem & { body: string; diff: string }> {
  const card = loop.board.get(id);
  const item = reviewItem(card, loop.ledger.read());
  const args = [
    'show',
    '--no-color',
    '--no-ext-diff',
    '--no-show-signature',
    '--format=commit %h %s',
    '--ignore-missing',
    ...item.commits,
    '--',
  ];
  const diff = item.commits.length > 0 ? (await tryGit(loop.root, args)).stdout : '';
  return { ...item, body: card.body, diff: clip(diff, MOST_DIFF_BYTES) };
}

export function itemLines({ id, title, proof, proven, doubts, commits }: ReviewItem): string[] {
  const where = commits.length > 0 ? commits.map((commit) => commit.slice(0, 7)).join(' ') : 'no commit of its own';
  return [
    `${bold(`${id}`.padStart(3))}  ${oneLine(title)}`,
    `     ${proven ? green('proof') : yellow('unproven')}  ${oneLine(proof, 300)}${proof && '  '}${dim(`(${where})`)}`,
    ...doubts.map((doubt) => `     ${yellow('doubt')}  ${oneLine(doubt, 600)}`),
  ];
}

export function diffLines(diff: string): string[] {
  const paints: [RegExp, (line: string) => string][] = [
    [/^(commit|diff|\+\+\+|---) /, bold],
    [/^@@/, cyan],
    [/^\+/, green],
    [/^-/, red],
  ];
  return plain(diff)
    .trimEnd()
    .split('\n')
    .map((line) => paints.find(([start]) => start.test(line))?.[1](line) ?? line);
}
