import type { Card } from '../../board-adapter/index.ts';
import { isOpen, openDoubts } from '../cards/kinds.ts';
import type { LoopState } from '../ledger/state.ts';
import type { Loop } from '../loop/loop.ts';
import { splitNul, tryGit } from '../system/git.ts';
import { clip, listSome, oneLine, plain } from '../system/text.ts';
import { bold, cyan, dim, green, red, yellow } from './style.ts';

export interface ReviewItem {
  id: number;
  title: string;
  status: string;
  proof: string;
  proven: boolean;
  /** The new tests that prove it. */
  tests: { name: string; file: string | null }[];
  doubts: string[];
  commits: string[];
}

const MOST_DIFF_BYTES = 2 << 20;
const COMMITS_LISTED = 5;
const SHOW = ['show', '--no-color', '--no-ext-diff', '--no-show-signature', '--ignore-missing'];

export function reviewItem(card: Card, state: LoopState): ReviewItem {
  const { handOff, commits = [], provingTests = [] } = state.cards[card.id] ?? {};
  const { id, title, status } = card;
  return {
    id,
    title,
    status,
    proof: handOff?.proof ?? '',
    proven: handOff?.proven ?? false,
    tests: provingTests.map(({ name, file }) => ({ name, file: file ?? null })),
    doubts: openDoubts(card, state),
    commits,
  };
}

/** The cards in review, and any other with a doubt, unless it was sent back. Doubts come first. */
export function waitingForReview(loop: Loop): ReviewItem[] {
  const state = loop.ledger.read();
  const hasDoubt = (card: Card): boolean => openDoubts(card, state).length > 0 && !awaitsNewStep(card, state);
  const items = loop.board
    .list()
    .cards.filter((card) => card.status === 'review' || hasDoubt(card))
    .map((card) => reviewItem(card, state));
  return items.sort((a, b) => Math.sign(b.doubts.length) - Math.sign(a.doubts.length));
}

function awaitsNewStep(card: Card, state: LoopState): boolean {
  const record = state.cards[card.id];
  return isOpen(card) && (record?.handOff !== undefined || (record?.sentBack !== undefined && !record.worked));
}

/** The steps that the gate refused and that are not on the branch, newest last. */
export function refusedSteps(loop: Loop): { cycle: number; reason: string }[] {
  const history = loop.ledger.history();
  const adopted = new Set(history.flatMap((entry) => (entry.type === 'adopted' ? entry.cycle : [])));
  return history.flatMap((entry) =>
    entry.type === 'cycle' && entry.outcome === 'rejected' && entry.saved && !adopted.has(entry.cycle)
      ? { cycle: entry.cycle, reason: entry.reason }
      : [],
  );
}

/** A commit in one line. */
export interface CommitSummary {
  subject: string;
  files: string[];
  added: number;
  removed: number;
}

/** By commit. One that git no longer has is left out. */
export async function summariesOf(loop: Loop, items: ReviewItem[]): Promise<Map<string, CommitSummary>> {
  const commits = items.flatMap((item) => item.commits);
  if (commits.length === 0) return new Map();
  const args = ['-c', 'core.quotePath=false', ...SHOW, '--numstat', '--no-renames', '--format=%x00%H %s', '--stdin'];
  const { stdout } = await tryGit(loop.root, args, { input: `${commits.join('\n')}\n` });
  return new Map(
    splitNul(stdout).map((block) => {
      const [head = '', ...rest] = block.split('\n').filter(Boolean);
      const [commit = '', ...words] = head.split(' ');
      const rows = rest.map((row) => row.split('\t'));
      const sum = (column: number): number => rows.reduce((total, row) => total + (Number(row[column]) || 0), 0);
      return [
        commit,
        { subject: words.join(' '), files: rows.map((row) => row[2] ?? ''), added: sum(0), removed: sum(1) },
      ];
    }),
  );
}

export async function reviewDetail(loop: Loop, id: number): Promise<ReviewItem & { body: string; diff: string }> {
  const card = loop.board.get(id);
  const item = reviewItem(card, loop.ledger.read());
  const args = [...SHOW, '--format=%ncommit %h %s', ...item.commits, '--'];
  const diff = item.commits.length > 0 ? (await tryGit(loop.root, args)).stdout : '';
  return { ...item, body: card.body, diff: clip(diff.trimStart(), MOST_DIFF_BYTES) };
}

function commitLine(commit: string, summary: CommitSummary | undefined): string {
  if (!summary) return commit.slice(0, 7);
  const { subject, files, added, removed } = summary;
  return `${commit.slice(0, 7)}  ${oneLine(subject)}  ${dim(`(${oneLine(listSome(files))}; +${added} -${removed})`)}`;
}

export function itemLines(item: ReviewItem, summaries: Map<string, CommitSummary> = new Map()): string[] {
  const { id, title, status, proof, proven, doubts, commits } = item;
  const row = (paint: (text: string) => string, label: string, text: string): string =>
    `     ${paint(label.padEnd(8))}  ${text}`;
  const more = commits.length - COMMITS_LISTED;
  return [
    `${bold(`${id}`.padStart(3))}  ${oneLine(title)}${status === 'review' ? '' : dim(`  (in ${oneLine(status)})`)}`,
    ...doubts.map((doubt) => row(yellow, 'doubt', oneLine(doubt, 1200))),
    proven ? row(green, 'proof', oneLine(proof, 900)) : row(yellow, 'unproven', oneLine(proof, 300) || 'no proof yet'),
    ...commits.slice(0, COMMITS_LISTED).map((commit) => row(dim, 'commit', commitLine(commit, summaries.get(commit)))),
    ...(more > 0 ? [row(dim, '', `and ${more} more`)] : []),
    ...(commits.length === 0 ? [row(dim, 'commit', 'none of its own')] : []),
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
