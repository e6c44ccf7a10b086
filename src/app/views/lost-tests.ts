import type { LoopState } from '../../state/state.ts';
import { fileAt } from '../../system/git.ts';

/** A commit of the branch, as far as it matters here. */
interface Edit {
  id: string;
  files: string[];
  cards: number[];
}

/**
 * The ids of the tests that once proved a card, and that the branch no longer has. A test is lost where its file is, or
 * where the file named it when its card was finished and no longer does.
 */
export async function findLostTests(
  root: string,
  { cards }: LoopState,
  commits: Edit[],
  tip: string,
): Promise<Set<string>> {
  const lastOfCard = new Map(commits.flatMap((commit, index) => commit.cards.map((card) => [card, index])));
  const lastOfFile = new Map(commits.flatMap((commit, index) => commit.files.map((file) => [file, index])));
  const atTip = new Map<string, Buffer | undefined>();
  const lost = new Set<string>();
  for (const [card, { provingTests = [] }] of Object.entries(cards)) {
    const finished = lastOfCard.get(Number(card)) ?? commits.length;
    for (const { id, name, file = '' } of provingTests) {
      if ((lastOfFile.get(file) ?? 0) <= finished) continue;
      if (!atTip.has(file)) atTip.set(file, await fileAt(root, tip, file));
      const [now, title] = [atTip.get(file), name.split(/ > |::/).at(-1) ?? name];
      if (now?.includes(title)) continue;
      if (!now || (await fileAt(root, commits[finished]?.id ?? tip, file))?.includes(title)) lost.add(id);
    }
  }
  return lost;
}
