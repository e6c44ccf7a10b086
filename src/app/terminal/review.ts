import { fileAndLine, listSome, oneLine, plain } from '../../system/text.ts';
import { costWords } from '../views/cost.ts';
import type { Feedback } from '../views/review/feedback.ts';
import type { RequirementView } from '../views/review/requirements.ts';
import type { ReviewItem } from '../views/review/review.ts';
import type { BranchCommit, Work } from '../views/work.ts';
import { bold, cyan, dim, green, red, tick, yellow } from './style.ts';

const COMMITS_LISTED = 5;

function commitLine(id: string, own: BranchCommit[] = []): string {
  const commit = own.find((each) => each.id === id);
  if (!commit) return id.slice(0, 7);
  const { subject, files, added, removed } = commit;
  return `${id.slice(0, 7)}  ${oneLine(subject)}  ${dim(`(${oneLine(listSome(files))}; +${added} -${removed})`)}`;
}

function feedbackWords({ card, by, title, file, line }: Feedback): string {
  const place = file ? ` (${fileAndLine(file, line)})` : '';
  return `${by === 'reviewer' ? 'the reviewer' : 'a comment'}, card ${card}: ${oneLine(title)}${place}`;
}

function aboutWords({ file, line, about }: Feedback): string {
  const cards = listSome(
    about.map((id) => `card ${id}`),
    8,
  );
  return [file && fileAndLine(file, line), cards].filter(Boolean).join(', the work of ');
}

/** `shownAt` has, for each commit that has been listed, the card that it stands under. Such a commit is only named. */
export function itemLines(item: ReviewItem, work: Work, shownAt = new Map<string, number>()): string[] {
  const { id, key, title, status, proof, proven, reviewer, doubts, objections, feedback, commits, shared_with, cost } =
    item;
  const commitWords = (commit: string): string =>
    shownAt.has(commit) ? `the same as card ${shownAt.get(commit)}` : commitLine(commit, work.ofCard.get(id));
  const isFirstOfGroup = shared_with.length > 0 && !commits.some((commit) => shownAt.has(commit));
  const row = (paint: (text: string) => string, label: string, text: string): string =>
    `     ${paint(label.padEnd(8))}  ${text}`;
  const more = commits.length - COMMITS_LISTED;
  const lines = [
    `${bold(`${id}`.padStart(3))}  ${oneLine(title)}${key ? dim(`  ${oneLine(key)}`) : ''}${status === 'review' ? '' : dim(`  (in ${oneLine(status)})`)}`,
    ...doubts.map((doubt) => row(yellow, 'doubt', oneLine(doubt, 1200))),
    ...objections.map((each) => row(yellow, 'against', feedbackWords(each))),
    ...(feedback && aboutWords(feedback) ? [row(dim, 'about', aboutWords(feedback))] : []),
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
    ...(commits.length === 0 && !feedback ? [row(dim, 'commit', 'none of its own')] : []),
  ];
  for (const commit of commits) if (!shownAt.has(commit)) shownAt.set(commit, id);
  return lines;
}

function requirementLine({ text, card, left_out, needs_you }: RequirementView): string {
  const words = oneLine(text, 300);
  if (!card)
    return `  ${yellow('!')} ${words} ${dim(`(${left_out ? `left out: ${oneLine(left_out)}` : 'its card is gone'})`)}`;
  const why = card.waits && card.waits !== 'proven' ? card.waits : card.proven ? '' : card.status;
  return `  ${needs_you ? yellow('!') : tick(card.proven || null)} ${words} ${dim(`(card ${card.id}${why && `: ${oneLine(why)}`})`)}`;
}

export function requirementLines(requirements: RequirementView[]): string[] {
  return requirements.length > 0 ? [bold('What was asked'), ...requirements.map(requirementLine), ''] : [];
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
