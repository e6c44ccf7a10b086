import { basename, extname } from 'node:path';
import { isOpen } from '../../../cards/kinds.ts';
import { cardsProvedBy } from '../../../cycle/landing/manual-moves.ts';
import { looksLikeTest } from '../../../gate/test-files/roles.ts';
import type { Loop } from '../../../loop/loop.ts';
import { definitionsIn } from '../../../syntax/definitions.ts';
import { grammarOf } from '../../../syntax/trees.ts';
import { fileAt } from '../../../system/git.ts';
import { codeSpan, listSome } from '../../../system/text.ts';
import { patchesOf } from '../diff/authors.ts';
import type { BranchCommit } from '../work.ts';
import { workOf } from '../work.ts';

export interface RestingCard {
  id: number;
  title: string;
  why: string;
}

const MOST_FILES_READ = 50;

/** The names by which other code can use a commit's work: the functions and values that it added or changed, and its new files. */
async function namesFrom(root: string, { id, files }: BranchCommit): Promise<string[]> {
  const names: string[] = [];
  for (const path of files.filter((file) => grammarOf(file) && !looksLikeTest(file)).slice(0, MOST_FILES_READ)) {
    const [old, now] = [await fileAt(root, `${id}^`, path), await fileAt(root, id, path)];
    const before = new Set((await definitionsIn(path, `${old ?? ''}`)).map(({ code }) => code));
    const changed = (await definitionsIn(path, `${now ?? ''}`)).filter(({ code }) => !before.has(code));
    names.push(...changed.map(({ name }) => name), ...(old ? [] : [basename(path, extname(path))]));
  }
  return names.filter((name) => /^\w{3,}$/.test(name) && !/^(default|index|main)$/.test(name));
}

/** By commit, for each after these that adds a line with one of their names: that name. */
async function usesOf(root: string, own: BranchCommit[], tip: string): Promise<Map<string, string>> {
  const names = new Set<string>();
  for (const commit of own) for (const name of await namesFrom(root, commit)) names.add(name);
  const uses = new Map<string, string>();
  if (names.size === 0) return uses;
  for (const { commit, lines } of await patchesOf(root, [`-G${[...names].join('|')}`, `${own[0]?.id}..${tip}`, '--'])) {
    const words = lines.flatMap((line) => (line.startsWith('+') && line.match(/\w+/g)) || []);
    const used = words.find((word) => names.has(word));
    if (used) uses.set(commit, used);
  }
  return uses;
}

/** The other cards that rest on this one's commits, for a person who may revert those. */
export async function restingOn(loop: Loop, id: number): Promise<RestingCard[]> {
  const { commits = [], ofCard } = await workOf(loop);
  const own = ofCard.get(id) ?? [];
  if (!own[0]) return [];
  const files = new Set(own.flatMap((commit) => commit.files));
  const later = new Set(commits.slice(commits.indexOf(own[0])));
  const uses = await usesOf(loop.root, own, commits.at(-1)?.id ?? '');
  const proved = (
    await cardsProvedBy(
      loop,
      id,
      own.map((commit) => commit.id),
    )
  ).map((card) => card.id);
  return loop.board.list().cards.flatMap((card) => {
    const theirs = card.id === id ? [] : (ofCard.get(card.id) ?? []).filter((commit) => later.has(commit));
    const [used] = theirs.flatMap((commit) => uses.get(commit.id) ?? []);
    const shared = [...new Set(theirs.flatMap((commit) => commit.files.filter((file) => files.has(file))))];
    const why =
      (theirs.some((commit) => own.includes(commit)) &&
        'it shares a commit with this card, so a revert takes its work too') ||
      (proved.includes(card.id) && 'the same commit proves it, so a revert opens it again') ||
      (used && `its code uses ${codeSpan(used)}`) ||
      (shared.length > 0 && `it changed ${listSome(shared)} afterwards`) ||
      (card.depends_on.includes(id) && (theirs.length > 0 || !isOpen(card)) && 'it builds on this card');
    return why ? { id: card.id, title: card.title, why } : [];
  });
}
