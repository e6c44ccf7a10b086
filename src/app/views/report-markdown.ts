import { rounded } from '../../checks/score.ts';
import { isCommandTitle } from '../../cycle/landing/commit-message.ts';
import { plainReason } from '../../state/verdict.ts';
import { maskSecrets } from '../../system/secrets.ts';
import { clip, codeSpan, count, fenced, listSome, oneLine } from '../../system/text.ts';
import { movedWords } from './branch.ts';
import { dollars } from './cost.ts';
import type { RunReport } from './report.ts';
import type { Status } from './status.ts';

type ReportCard = RunReport['cards'][number];

const ROWS_SHOWN = 15;
const MOST_ROWS = 100;
const GOAL_BYTES = 4000;
/** A longer command is folded away. */
const SHORT_COMMAND = 70;

function escaped(words: string): string {
  return words.replace(/[\\`*_[\]<>|~$#]|&(?=[\w#])/g, '\\$&').replace(/[@#](?=\w)/g, '$&<!-- -->');
}

/** Text that a pull request shows as written: no markup but code spans, no mention, no link to an issue. */
function text(words: string, maxBytes = 600): string {
  return oneLine(maskSecrets(words), maxBytes)
    .split(/(?<!`)(`[^`]+`)(?!`)/)
    .map((part, index) => (index % 2 === 1 ? part : escaped(part)))
    .join('');
}

/** Line by line, so that no code span runs on; a line of dashes would make a heading of the one above. */
function quoted(goal: string): string[] {
  const lines = clip(goal, GOAL_BYTES).trim().split('\n');
  return lines.map((line) => `> ${text(line, GOAL_BYTES).replace(/^[-=][-= ]*$/, '\\$&')}`.trimEnd());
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
  return isCommandTitle(title) ? `Work on a criterion (card ${id})` : `${text(title, 200)} (card ${id})`;
}

function verdictOf({ met, dod, doubts, unreviewed, unproven }: Status): string {
  if (met) return `The Definition of Done passes${doubts > 0 ? `, with ${count(doubts, 'doubt')} to judge` : ''}.`;
  if (dod.length === 0 || dod.some(({ passed, checked }) => checked && !passed))
    return 'The Definition of Done does not pass yet.';
  if (dod.some(({ passed }) => !passed)) return 'The Definition of Done has not been checked on the last commit.';
  if (unreviewed) return `The checks pass, but the work was not reviewed. ${text(unreviewed)}`;
  if (unproven > 0) return `The checks pass, but ${count(unproven, 'card has', 'cards have')} no evidence.`;
  return 'The goal is not met: a card is still open, or the checks have not passed on what is committed.';
}

/** A plan's card stands for its commits, and any other commit for itself. The work of a card that was sent back is not among them. */
function changeRows({ commits, cards, open }: RunReport): string[] {
  const row = ({ id, subject, adopted }: RunReport['commits'][number]): string =>
    `${text(subject, 200)} (${id.slice(0, 7)}${adopted ? ', adopted in review' : ''})`;
  return commits.flatMap((commit) => {
    const left = open.find(({ id }) => id === commit.card);
    const card = cards.find(({ id, planned }) => planned && id === commit.card);
    if (typeof left?.sent_back === 'string') return [];
    const titles = cards.flatMap(({ id, planned, title }) =>
      planned && commit.cards.includes(id) ? `  - ${text(title, 200)}` : [],
    );
    if (commit.cards.length > 1) return [`- ${row(commit)}`, ...titles].join('\n');
    if (!card) return `- ${row(commit)}`;
    const own = commits.filter((each) => each.card === card.id && each.cards.length === 1);
    if (own[0] !== commit) return [];
    const note = left ? ', not finished' : '';
    if (own.length === 1 && commit.subject === card.title) return `- ${row(commit)}${note}`;
    return [`- ${text(card.title, 200)}${note}`, ...own.map((each) => `  - ${row(each)}`)].join('\n');
  });
}

function proofRow(card: ReportCard): string {
  const { proof, proven, tests } = card;
  const names = tests.map(
    ({ name, file }) => `${codeSpan(oneLine(maskSecrets(name), 150))}${file ? ` in ${codeSpan(file)}` : ''}`,
  );
  const brief = proof.replace(/^(`+) ?([\s\S]+?) ?\1 passes/, (whole, _, command) =>
    isShort(command) ? whole : 'its check passes',
  );
  if (!proven) return `- ${nameOf(card)}: **not proven**${proof && `, ${text(brief)}`}`;
  return `- ${nameOf(card)}: ${tests.length > 0 ? `${tests.length > 1 ? 'new tests' : 'new test'} ${listSome(names, 8)}, failing before and passing now${card.tests_note ? `. ${text(card.tests_note)}` : ''}` : text(brief)}`;
}

function verification({ status: { dod, score }, cards, labels, reviewer }: RunReport): string[] {
  const criteria = dod.map(({ command, passed, checked }, index) => {
    const label = text(labels[command] ?? '');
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
  const finished = cards.filter(({ status }) => status === 'review' || status === 'done');
  return [
    ...list(criteria),
    ...facts,
    ...(finished.length > 0 ? ['Card by card:', '', ...list(finished.map(proofRow))] : []),
  ];
}

function leftRows({ open, red_before, commits, status, requirements }: RunReport): string[] {
  const rows = open.map((card) => {
    const own = commits.filter((commit) => commit.cards.includes(card.id)).map(({ id }) => id.slice(0, 7));
    const sentBack = `sent back${card.sent_back ? ` ("${text(card.sent_back)}")` : ''}${own.length > 0 ? `, with ${listSome(own)} still on the branch` : ''}`;
    if (card.sent_back !== null) return `- ${nameOf(card)}: ${sentBack}`;
    if (red_before.includes(card.id))
      return `- This failed before the run, and is no part of the goal: ${nameOf(card)}`;
    return `- ${nameOf(card)}: ${card.blocked ? `blocked. ${text(card.blocked)}` : `in ${text(card.status)}`}`;
  });
  const leftOut = requirements.flatMap((each) =>
    each.left_out ? `- Left out of the plan: ${text(each.text)} (${text(each.left_out)})` : [],
  );
  return [...(status.start_moved ? [`- ${text(movedWords(status.start_moved))}`] : []), ...rows, ...leftOut];
}

/** A pull request's description. */
export function reportMarkdown(report: RunReport): string {
  const { title, goal, status, cards, refused } = report;
  const long = status.dod.flatMap(({ command }, index) =>
    isShort(command) ? [] : [`Criterion ${index + 1}:`, '', fenced(clip(command, 2000), 'sh'), ''],
  );
  const cost = status.cost_usd > 0 ? `, for ${dollars(status.cost_usd)}` : '';
  return [
    ...[`## ${text(title)}`, '', `**${verdictOf(status)}**`, ''],
    ...section('What changed', list(changeRows(report))),
    ...section('How it was verified', verification(report)),
    ...section(
      'Doubts',
      list(cards.flatMap(({ id, doubts }) => doubts.map((doubt) => `- Card ${id}: ${text(doubt)}`))),
    ),
    ...section('What is left', list(leftRows(report))),
    ...folded('The longer commands', long.slice(0, -1)),
    ...folded(
      `${count(refused.length, 'step')} that goal-loop refused`,
      refused.slice(-MOST_ROWS).map(({ cycle, reason }) => `- Cycle ${cycle}: ${text(plainReason(reason))}`),
    ),
    ...folded('The goal, and the run', [
      ...quoted(goal),
      '',
      `Made with goal-loop in ${count(status.cycles, 'cycle')}${cost}.`,
    ]),
  ].join('\n');
}
