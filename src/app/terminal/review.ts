import { listSome, oneLine, plain } from '../../system/text.ts';
import { costWords } from '../views/cost.ts';
import type { ReviewItem } from '../views/review.ts';
import type { Work } from '../views/work.ts';
import { bold, cyan, dim, green, red, yellow } from './style.ts';

const COMMITS_LISTED = 5;

function commitLine(id: string, { commits = [] }: Work): string {
  const commit = commits.find((each) => each.id === id);
  if (!commit) return id.slice(0, 7);
  const { subject, files, added, removed } = commit;
  return `${id.slice(0, 7)}  ${oneLine(subject)}  ${dim(`(${oneLine(listSome(files))}; +${added} -${removed})`)}`;
}

/** `above` are the items that have been listed before it. A commit that they show is only named. */
export function itemLines(item: ReviewItem, work: Work, above: ReviewItem[] = []): string[] {
  const { id, title, status, proof, proven, reviewer, doubts, commits, shared_with, cost } = item;
  const shownAt = (commit: string): ReviewItem | undefined => above.find((other) => other.commits.includes(commit));
  const commitWords = (commit: string): string =>
    shownAt(commit) ? `the same as card ${shownAt(commit)?.id}` : commitLine(commit, work);
  const isFirstOfGroup = shared_with.length > 0 && !commits.some(shownAt);
  const row = (paint: (text: string) => string, label: string, text: string): string =>
    `     ${paint(label.padEnd(8))}  ${text}`;
  const more = commits.length - COMMITS_LISTED;
  return [
    `${bold(`${id}`.padStart(3))}  ${oneLine(title)}${status === 'review' ? '' : dim(`  (in ${oneLine(status)})`)}`,
    ...doubts.map((doubt) => row(yellow, 'doubt', oneLine(doubt, 1200))),
    proven ? row(green, 'proof', oneLine(proof, 900)) : row(yellow, 'unproven', oneLine(proof, 900) || 'no proof yet'),
    ...(reviewer?.evidence && !proof.includes(reviewer.evidence)
      ? [row(green, 'reviewer', oneLine(reviewer.evidence, 900))]
      : []),
    ...(reviewer?.screenshot ? [row(dim, 'picture', `${reviewer.screenshot}, in the loop's folder`)] : []),
    ...commits.slice(0, COMMITS_LISTED).map((commit) => row(dim, 'commit', commitWords(commit))),
    ...(more > 0 ? [row(dim, '', `and ${more} more`)] : []),
    ...(isFirstOfGroup
      ? [
          row(
            dim,
            '',
            `A revert also takes back the work of ${listSome(
              shared_with.map((other) => `card ${other}`),
              8,
            )}.`,
          ),
        ]
      : []),
    ...(cost && cost.input_tokens + cost.cost_usd > 0 ? [row(dim, 'cost', costWords(cost))] : []),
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
