import { join, resolve } from 'node:path';
import { fileDiffLines, treeLines } from '../../app/terminal/branch-diff.ts';
import { diffLines, itemLines, requirementLines } from '../../app/terminal/review.ts';
import { bold, dim } from '../../app/terminal/style.ts';
import type { Change } from '../../app/views/diff/change.ts';
import { changeOfBranch, subjectOf } from '../../app/views/diff/change.ts';
import { shownLines } from '../../app/views/diff/lines.ts';
import { requirementsOf } from '../../app/views/review/requirements.ts';
import type { ReviewFacts, ReviewItem } from '../../app/views/review/review.ts';
import {
  refusedSteps,
  reviewDetail,
  reviewFacts,
  reviewItem,
  waitingForReview,
} from '../../app/views/review/review.ts';
import type { WrongTestClaim } from '../../app/views/review/wrong-tests.ts';
import { openWrongTestClaims } from '../../app/views/review/wrong-tests.ts';
import type { Work } from '../../app/views/work.ts';
import type { Loop } from '../../loop/loop.ts';
import { selectorOf } from '../../state/locate.ts';
import { isInside } from '../../state/paths.ts';
import { plainReason } from '../../state/verdict.ts';
import { Refusal } from '../../system/errors.ts';
import { count, oneLine, shellWord } from '../../system/text.ts';

/** What a subcommand gives: its data, and its words. */
export type Answer = [data: unknown, lines: string[]];

export const NOTHING = 'Nothing waits in review.';
const DIFF_LINES_LISTED = 30;

/** A command for this loop, ready to paste. */
export function call(loop: Loop, words: string): string {
  return `goal-loop ${words}${selectorOf(loop)}`;
}

function hints(loop: Loop, id: number | 'ID', first: [string, string][]): string[] {
  const rows = [...first, [`reject ${id} --note "…"`, 'send it back; --revert also takes its commits back']];
  const width = Math.max(...rows.map(([words = '']) => words.length));
  return [
    '',
    ...rows.map(([words = '', what]) =>
      dim(`  ${call(loop, `review ${words}`)}${' '.repeat(width - words.length)}   ${what}`),
    ),
  ];
}

function refusedLines(loop: Loop, work: Work): string[] {
  const refused = refusedSteps(loop.ledger.history(), work);
  if (refused.length === 0) return [];
  const rows = refused.slice(-3).map(({ cycle, reason }) => `  cycle ${cycle}: ${oneLine(plainReason(reason), 100)}`);
  const heading = `goal-loop refused ${count(refused.length, 'step')}. To take one after all: ${call(loop, 'review adopt CYCLE')}`;
  return ['', ...[heading, ...rows].map(dim)];
}

function claimLines(
  loop: Loop,
  { card, cycle, reason, diff }: WrongTestClaim,
  mostLines = Number.POSITIVE_INFINITY,
): string[] {
  const lines = diff ? diffLines(diff) : [];
  return [
    bold(`Card ${card}: the agent says that a test is wrong.`),
    `  ${oneLine(reason, 1000)}`,
    ...lines.slice(0, mostLines).map((line) => `    ${line}`),
    ...(lines.length > mostLines ? [dim(`    The rest: ${call(loop, `review show ${card}`)}`)] : []),
    dim(
      diff
        ? `  To take this edit:  ${call(loop, `review adopt ${cycle}`)}`
        : `  To let it edit it:  ${call(loop, `review approve ${card}`)}`,
    ),
    dim(`  To keep the test:   ${call(loop, `review reject ${card} --note "…"`)}`),
    '',
  ];
}

export async function listWaiting(loop: Loop): Promise<Answer> {
  const facts = await reviewFacts(loop);
  const items = waitingForReview(facts);
  const claims = await openWrongTestClaims(loop);
  const others = claims.filter(({ card }) => !items.some(({ id }) => id === card));
  const all = [...items, ...others.map(({ card }) => reviewItem(loop.board.get(card), facts))];
  // The cards of a plan are their own requirements, and are listed below.
  const asked = all.length > 0 && facts.state.requirements.length > 0 ? requirementsOf(facts) : [];
  return [
    all.map((item) => ({ ...item, wrong_test: claims.find(({ card }) => card === item.id) })),
    [
      ...requirementLines(asked),
      ...claims.flatMap((claim) => claimLines(loop, claim, DIFF_LINES_LISTED)),
      ...(all.length === 0 ? [NOTHING] : waitingLines(loop, items, facts.work)),
      ...refusedLines(loop, facts.work),
    ],
  ];
}

function waitingLines(loop: Loop, items: ReviewItem[], work: Work): string[] {
  if (items.length === 0) return [];
  const doubted = items.filter(({ doubts }) => doubts.length > 0).length;
  const heading = `${count(items.length, 'card waits', 'cards wait')} for you${doubted > 0 ? `, ${doubted} with a doubt` : ''}.`;
  const next = hints(loop, 'ID', [
    ['show ID', 'see its diff'],
    ['diff', 'see the whole branch'],
    ['approve ID', 'move it to done; --proven for all that nothing objects to'],
  ]);
  const shownAt = new Map<string, number>();
  return [bold(heading), ...items.flatMap((item) => ['', ...itemLines(item, work, shownAt)]), ...next];
}

async function withLines(
  loop: Loop,
  { from, to }: Change,
  files: Change['files'],
  { cards, feedback }: ReviewFacts,
): Promise<{ data: object[]; printed: string[] }> {
  const titles = new Map(cards.map(({ id, title }) => [id, title]));
  const [data, printed]: [object[], string[][]] = [[], []];
  for (const file of files) {
    const paths = file.old_path ? [file.path, file.old_path] : [file.path];
    const lines = await shownLines(loop, { ...file, from, to, paths, with_cards: true }, feedback);
    data.push({ ...file, lines });
    printed.push(fileDiffLines(file, lines, titles));
  }
  return { data, printed: printed.flat() };
}

/** With `paths`, only those files and folders. A generated file has its lines shown only where it is named. */
export async function showBranch(loop: Loop, paths: string[], { stat }: { stat?: boolean }): Promise<Answer> {
  const facts = await reviewFacts(loop);
  const whole = await changeOfBranch(loop, facts);
  if (!whole) throw new Refusal(`${loop.project} has no branch yet, so there is no diff.`, { name: 'start' });
  const named = paths.map((path) => resolve(path));
  const isNamed = (path: string): boolean => named.some((each) => isInside(each, join(loop.root, path)));
  const change = { ...whole, files: whole.files.filter(({ path }) => named.length === 0 || isNamed(path)) };
  const folded = change.files.filter(
    ({ path, generated }) => stat || (generated && !named.includes(join(loop.root, path))),
  );
  const { data, printed } = await withLines(
    loop,
    change,
    change.files.filter((file) => !folded.includes(file)),
    facts,
  );
  const hint =
    folded.length > 0 && !stat
      ? ['', dim(`To see a generated file, name it: ${call(loop, `review diff ${shellWord(folded[0]?.path ?? '')}`)}`)]
      : [];
  return [{ ...change, files: [...data, ...folded] }, [...treeLines(change), ...printed, ...hint]];
}

export async function showCard(loop: Loop, id: number): Promise<Answer> {
  const facts = await reviewFacts(loop);
  const detail = await reviewDetail(loop, id, facts);
  const subject = detail.feedback && (await subjectOf(loop, detail.feedback));
  const code = subject ? (await withLines(loop, subject, subject.files, facts)).printed : [];
  const diff = [...code, ...(detail.diff ? ['', ...diffLines(detail.diff)] : [])];
  const next = detail.status === 'review' ? hints(loop, id, [[`approve ${id}`, 'move it to done']]) : [];
  const claim = (await openWrongTestClaims(loop)).find(({ card }) => card === id);
  const lines = [...itemLines(detail, facts.work), ...diff, ...next];
  return [{ ...detail, wrong_test: claim }, [...(claim ? claimLines(loop, claim) : []), ...lines]];
}
