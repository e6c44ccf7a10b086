import { goneCommits } from '../../cycle/landing/gone-work.ts';
import type { Loop } from '../../loop/loop.ts';
import type { Stamped } from '../../state/entries.ts';
import type { LoopState } from '../../state/state.ts';
import { resolveCommit, tryGit } from '../../system/git.ts';
import { branchFacts } from './branch.ts';
import { findLostTests } from './lost-tests.ts';

/** A commit on the loop's branch. What it belongs to is read from its trailers, which a rebase keeps. */
export interface BranchCommit {
  id: string;
  subject: string;
  files: string[];
  added: number;
  removed: number;
  cards: number[];
  cycle?: number | undefined;
  /** A person took it after the gate had not. */
  isAdopted: boolean;
  /** The commits that it takes back. */
  reverts: string[];
}

/** The loop's branch as git has it now. */
export interface Work {
  tip?: string;
  /** The commits that stand, oldest first: no merge, no revert, and none that was reverted. Undefined with no branch. */
  commits: BranchCommit[] | undefined;
  /** The same, by card. */
  ofCard: Map<number, BranchCommit[]>;
  /** By id. */
  reverted: Map<string, BranchCommit>;
  /** The cards' commits whose work it lacks. With no branch, those that the starting branch lacks. */
  gone: Set<string>;
  /** The ids of the tests that once proved a card, and that the branch no longer has. */
  lostTests: Set<string>;
}

function parseCommit(
  block: string,
  earlier: BranchCommit[],
  cardsOf: (cycle: number) => number[],
  project: string,
): BranchCommit {
  const [id = '', subject = '', body = '', ...stats] = block.split('\0');
  const isOurs = body.split('\n').includes(`Goal-Loop-Project: ${project}`);
  const trailers = (name: string): number[] =>
    isOurs
      ? Array.from(body.matchAll(new RegExp(`^Goal-Loop-${name}: (\\d+)$`, 'gm')), ([, value]) => Number(value))
      : [];
  const trailer = (name: string): number | undefined => trailers(name).at(-1);
  const [adopted, sentBack] = [trailer('Adopted'), trailer('Reverted')];
  const rows = stats.map((row) => row.trimStart().split('\t')).filter((row) => row.length > 2);
  const sum = (column: number): number => rows.reduce((total, row) => total + (Number(row[column]) || 0), 0);
  const named = isOurs ? [] : [...body.matchAll(/^This reverts commit ([\da-f]{7,})/gm)].map(([, start = '']) => start);
  const isTakenBack = (commit: BranchCommit): boolean =>
    (sentBack !== undefined && commit.cards.includes(sentBack)) || named.some((start) => commit.id.startsWith(start));
  return {
    ...{ id, subject, files: rows.map((row) => row.slice(2).join('\t')), added: sum(0), removed: sum(1) },
    cards: adopted ? cardsOf(adopted) : trailers('Card'),
    cycle: adopted ?? trailer('Cycle'),
    isAdopted: adopted !== undefined,
    reverts: sentBack || named.length > 0 ? earlier.filter(isTakenBack).map((commit) => commit.id) : [],
  };
}

async function readCommits(loop: Loop, range: string): Promise<BranchCommit[]> {
  const format = '--format=%x00%x00%x00%x00%H%x00%s%x00%b';
  const flags = [
    '-z',
    '--reverse',
    '--first-parent',
    '--no-merges',
    '--no-renames',
    '--no-show-signature',
    '--no-relative',
    '--numstat',
  ];
  const { stdout } = await tryGit(loop.root, ['log', ...flags, format, '--end-of-options', range, '--']);
  let history: Stamped[] | undefined;
  const cardsOf = (cycle: number): number[] => {
    history ??= loop.ledger.history();
    const opened = history.findLast((entry) => entry.type === 'opened' && entry.cycle === cycle);
    return opened?.type === 'opened' ? opened.cards.slice(0, 1) : [];
  };
  const commits: BranchCommit[] = [];
  for (const block of stdout.split(/\0{4}(?=[\da-f]{40,64}\0)/).slice(1))
    commits.push(parseCommit(block, commits, cardsOf, loop.project));
  return commits;
}

async function readWork(loop: Loop, state: LoopState, tip: string): Promise<Work> {
  const all = await readCommits(loop, `${state.branch?.base}..${tip}`);
  const undone = new Set<string>();
  // From the newest, since a revert that was itself reverted takes nothing back.
  for (const { id, reverts } of all.toReversed()) if (!undone.has(id)) for (const other of reverts) undone.add(other);
  const own = all.filter(({ reverts }) => reverts.length === 0);
  const commits = own.filter(({ id }) => !undone.has(id));
  const ofCard: Work['ofCard'] = new Map();
  for (const commit of commits)
    for (const card of commit.cards) ofCard.set(card, [...(ofCard.get(card) ?? []), commit]);
  return {
    tip,
    commits,
    ofCard,
    reverted: new Map(own.flatMap((commit) => (undone.has(commit.id) ? [[commit.id, commit]] : []))),
    gone: await goneCommits(loop, tip),
    lostTests: await findLostTests(loop.root, state, all, tip),
  };
}

async function goneWithBranch(loop: Loop): Promise<Set<string>> {
  const from = loop.ledger.read().branch?.from;
  const start = loop.repository && from && (await resolveCommit(loop.root, from));
  return start ? goneCommits(loop, start) : new Set();
}

const known = new WeakMap<Loop, { tip: string; work: Promise<Work> }>();

export async function workOf(loop: Loop): Promise<Work> {
  const { tip } = await branchFacts(loop);
  if (!tip)
    return {
      commits: undefined,
      ofCard: new Map(),
      reverted: new Map(),
      gone: await goneWithBranch(loop),
      lostTests: new Set(),
    };
  const earlier = known.get(loop);
  const work = earlier?.tip === tip ? earlier.work : readWork(loop, loop.ledger.read(), tip);
  known.set(loop, { tip, work });
  return work;
}

export function isOnBranch({ commits = [] }: Work, cycle: number): boolean {
  return commits.some((commit) => commit.cycle === cycle);
}
