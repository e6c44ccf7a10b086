import { rounded } from '../../../checks/score.ts';
import { isCommandTitle } from '../../../cycle/landing/commit-message.ts';
import { plainReason } from '../../../state/verdict.ts';
import { maskSecrets } from '../../../system/secrets.ts';
import { clip, codeSpan, count, fenced, fileAndLine, listSome, oneLine } from '../../../system/text.ts';
import { movedWords } from '../branch.ts';
import { dollars } from '../cost.ts';
import type { Feedback } from '../review/feedback.ts';
import type { Status } from '../status.ts';
import { inert } from './inert.ts';
import type { RunReport } from './report.ts';

type ReportCard = RunReport['cards'][number];

const ROWS_SHOWN = 15;
const MOST_ROWS = 100;
const GOAL_BYTES = 4000;
/** A longer command is folded away. */
const SHORT_COMMAND = 70;

/** Line by line, so that no code span runs on; a line of dashes would make a heading of the one above. */
function quoted(goal: string): string[] {
  const lines = clip(goal, GOAL_BYTES).trim().split('\n');
  return lines.map((line) => `> ${inert(line, GOAL_BYTES).replace(/^[-=][-= ]*$/, '\\$&')}`.trimEnd());
}

function folded(summary: string, lines: string[]): string[] {
  return lines.length > 0 ? ['<details>', `<summary>${summary}</summary>`, '', ...lines, '', '</details>', ''] : [];
}

function list(rows: string[]): string[] {
  const rest = rows.slice(ROWS_SHOWN, MOST_ROWS);
  const more = rows.length > MOST_ROWS ? ['', `And ${rows.length - MOST_ROWS} more.`] : [];
  return rows.length > 0
    ? [...rows.slice(0, ROWS_SHOWN), '', ...folded(`${rows.length - ROWS_SHOWN} more`, [...rest, ...more])]
    : [];
}

function section(title: string, lines: string[]): string[] {
  return lines.length > 0 ? [`### ${title}`, '', ...lines] : [];
}

const isShort = (command: string): boolean => command.length <= SHORT_COMMAND && !command.includes('\n');

function nameOf({ id, title }: { id: number; title: string }): string {
  return isCommandTitle(title) ? `Work on a criterion (card ${id})` : `${inert(title, 200)} (card ${id})`;
}

function verdictOf({ met, met_here, dod: all, doubts, unreviewed, unproven }: Status): string {
  const dod = all.filter(({ remote }) => !remote);
  if (met_here)
    return `The Definition of Done passes${met ? '' : ' locally'}${doubts > 0 ? `, with ${count(doubts, 'doubt')} to judge` : ''}.`;
  if (dod.length === 0 || dod.some(({ passed, checked }) => checked && !passed))
    return 'The Definition of Done does not pass yet.';
  if (dod.some(({ passed }) => !passed)) return 'The Definition of Done has not been checked on the last commit.';
  if (unreviewed) return `The checks pass, but the work was not reviewed. ${inert(unreviewed)}`;
  if (unproven > 0) return `The checks pass, but ${count(unproven, 'card has', 'cards have')} no evidence.`;
  return 'The goal is not met: a card is still open, or the checks have not passed on what is committed.';
}

/** A plan's card stands for its commits, and any other commit for itself. The work of a card that was sent back is not among them. */
function changeRows({ commits, cards, open }: RunReport): string[] {
  const row = ({ id, subject, adopted }: RunReport['commits'][number]): string =>
    `${inert(subject, 200)} (${id.slice(0, 7)}${adopted ? ', adopted in review' : ''})`;
  const [openById, plannedById] = [
    new Map(open.map((card) => [card.id, card])),
    new Map(cards.flatMap((card) => (card.planned ? [[card.id, card]] : []))),
  ];
  const alone = new Map<number | null, RunReport['commits']>();
  for (const commit of commits)
    if (commit.cards.length === 1) alone.set(commit.card, [...(alone.get(commit.card) ?? []), commit]);
  return commits.flatMap((commit) => {
    const [left, card] = [openById.get(commit.card ?? 0), plannedById.get(commit.card ?? 0)];
    if (typeof left?.sent_back === 'string') return [];
    if (commit.cards.length > 1) {
      const titles = commit.cards.flatMap((id) => plannedById.get(id)?.title ?? []);
      return [`- ${row(commit)}`, ...titles.map((title) => `  - ${inert(title, 200)}`)].join('\n');
    }
    if (!card) return `- ${row(commit)}`;
    const own = alone.get(card.id) ?? [];
    if (own[0] !== commit) return [];
    const note = left ? ', not finished' : '';
    if (own.length === 1 && commit.subject === card.title) return `- ${row(commit)}${note}`;
    return [`- ${inert(card.title, 200)}${note}`, ...own.map((each) => `  - ${row(each)}`)].join('\n');
  });
}

/** `isChecked` is whether the checks have run on the last commit. */
function proofRow(card: ReportCard, isChecked: boolean): string {
  const { proof, proven, tests } = card;
  const names = tests.map(
    ({ name, file }) => `${codeSpan(oneLine(maskSecrets(name), 150))}${file ? ` in ${codeSpan(file)}` : ''}`,
  );
  const brief = proof.replace(/^(`+) ?([\s\S]+?) ?\1 passes/, (whole, _, command) =>
    isShort(command) ? whole : 'its check passes',
  );
  if (!proven) return `- ${nameOf(card)}: **not proven**${proof && `, ${inert(brief)}`}`;
  if (tests.length === 0) return `- ${nameOf(card)}: ${inert(brief)}`;
  const when = isChecked ? 'now' : 'with its commit, and not run on the last one';
  const note = card.tests_note ? `. ${inert(card.tests_note)}` : '';
  return `- ${nameOf(card)}: new ${tests.length > 1 ? 'tests' : 'test'} ${listSome(names, 8)}, failing before and passing ${when}${note}`;
}

function verification({ status: { dod, score, pull_request }, cards, labels, reviewer }: RunReport): string[] {
  const criteria = dod.map(({ command, passed, checked, remote }, index) => {
    if (remote)
      return `- [${passed ? 'x' : ' '}] ${checked ? inert(pull_request?.message ?? '') : "The pull request's checks are pending."}`;
    const label = inert(labels[command] ?? '');
    const words = isShort(command)
      ? `${codeSpan(command)}${label && `: ${label}`}`
      : `${label || `Criterion ${index + 1}`} (the command is below)`;
    return `- [${passed ? 'x' : ' '}] ${words}${checked ? '' : ' (not run on the last commit)'}`;
  });
  const facts = [
    score &&
      `The score went from ${rounded(score.baseline)} to ${rounded(score.best)}${score.gain_text ? `: a gain of ${score.gain_text}` : ''}.`,
    reviewer &&
      !reviewer.problem &&
      `A second agent read the whole diff, and found ${reviewer.findings.length > 0 ? count(reviewer.findings.length, 'problem') : 'nothing missing'}.`,
  ].flatMap((fact) => (fact ? [fact, ''] : []));
  const finished = cards.filter(
    ({ status, feedback }) => (status === 'review' || status === 'done') && feedback?.state !== 'dismissed',
  );
  const isChecked = dod.every(({ checked, remote }) => checked || remote);
  return [
    ...list(criteria),
    ...facts,
    ...(finished.length > 0 ? ['Card by card:', '', ...list(finished.map((card) => proofRow(card, isChecked)))] : []),
  ];
}

const STATUS_WORDS: Record<string, string> = { backlog: 'in the backlog', todo: 'to do', 'in-progress': 'in progress' };

function dismissedRow({ card, by, title, file, line }: Feedback): string {
  const place = file ? `, in ${codeSpan(fileAndLine(file, line))}` : '';
  return `- ${by === 'reviewer' ? 'The reviewer' : 'A comment'}: ${inert(title, 200)}${place} (card ${card})`;
}

function leftRows({ open, red_before, markers, commits, status, requirements }: RunReport): string[] {
  const rows = open
    .filter(({ id }) => !markers.includes(id))
    .map((card) => {
      const own = commits.filter((commit) => commit.cards.includes(card.id)).map(({ id }) => id.slice(0, 7));
      const sentBack = `sent back${card.sent_back ? ` ("${inert(card.sent_back)}")` : ''}${own.length > 0 ? `, with ${listSome(own)} still on the branch` : ''}`;
      if (card.sent_back !== null) return `- ${nameOf(card)}: ${sentBack}`;
      if (red_before.includes(card.id))
        return `- This failed before the run, and is no part of the goal: ${nameOf(card)}`;
      return `- ${nameOf(card)}: ${card.blocked ? `blocked. ${inert(card.blocked)}` : STATUS_WORDS[card.status]}`;
    });
  const leftOut = requirements.flatMap((each) =>
    each.left_out ? `- Left out of the plan: ${inert(each.text)} (${inert(each.left_out)})` : [],
  );
  return [...(status.start_moved ? [`- ${inert(movedWords(status.start_moved))}`] : []), ...rows, ...leftOut];
}

/** A pull request's description. */
export function reportMarkdown(report: RunReport): string {
  const { title, goal, status, cards, refused } = report;
  const long = status.dod.flatMap(({ command }, index) =>
    isShort(command) ? [] : [`Criterion ${index + 1}:`, '', fenced(clip(command, 2000), 'sh'), ''],
  );
  const cost = status.cost_usd > 0 ? `, for ${dollars(status.cost_usd)}` : '';
  return [
    ...[`## ${inert(title)}`, '', `**${verdictOf(status)}**`, ''],
    ...section('What changed', list(changeRows(report))),
    ...section('How it was verified', verification(report)),
    ...section(
      'Doubts',
      list(cards.flatMap(({ id, doubts }) => doubts.map((doubt) => `- Card ${id}: ${inert(doubt)}`))),
    ),
    ...section('Dismissed in review', list(report.dismissed.map(dismissedRow))),
    ...section('What is left', list(leftRows(report))),
    ...folded('The longer commands', long.slice(0, -1)),
    ...folded(
      `${count(refused.length, 'step')} that goal-loop refused`,
      refused.slice(-MOST_ROWS).map(({ cycle, reason }) => `- Cycle ${cycle}: ${inert(plainReason(reason))}`),
    ),
    ...folded('The goal, and the run', [
      ...quoted(goal),
      '',
      `Made with goal-loop in ${count(status.cycles, 'cycle')}${cost}.`,
    ]),
  ].join('\n');
}
