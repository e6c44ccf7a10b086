import { mergeIntoBranch } from '../../app/sync.ts';
import { reportOf } from '../../app/views/report/report.ts';
import { reportMarkdown } from '../../app/views/report/report-markdown.ts';
import { reviewFacts } from '../../app/views/review/review.ts';
import { statusOf } from '../../app/views/status.ts';
import { requiredCards } from '../../cards/kinds.ts';
import { applyMoves, readBoard } from '../../cards/moves.ts';
import { branchTaken } from '../../cycle/landing/tip.ts';
import type { Stop } from '../../loop/limits.ts';
import type { Loop } from '../../loop/loop.ts';
import { notice } from '../../loop/loop.ts';
import type { PullRequestRecord } from '../../state/subjects/pull-request.ts';
import { InfraError, RETRY } from '../../system/errors.ts';
import { isAncestor } from '../../system/git.ts';
import { listSome } from '../../system/text.ts';
import { withReport } from './description.ts';
import type { Destination } from './destination.ts';
import { endedRequestError, whyBaseIsUnpushed } from './destination.ts';
import { planFailures, planPassed, withoutOtherFailures } from './failures.ts';
import type { Forge, PullRequest } from './forge.ts';
import type { ChecksVerdict } from './judge-checks.ts';
import { judgeChecks, labelOfCheck, settlingMs } from './judge-checks.ts';
import { headsOf, push } from './remote.ts';
import { weighRisks } from './risks.ts';
import { planThreads, replyToThreads } from './threads.ts';

/*
 * One round brings the pull request up to date with the branch, and the board with the pull request. Each part first
 * looks at what is there, so a round that a crash or an outage cut short is simply made again.
 */

export interface Round {
  loop: Loop;
  destination: Destination;
  forge: Forge;
  /** The commit on which the goal is met here. */
  tip: string;
  signal: AbortSignal;
}

/** The workers have something to do, or there is something to wait for, or the run is over. */
export type AfterRound = { kind: 'work' } | { kind: 'wait'; message: string; needsPerson?: boolean } | Stop;

const DEFAULT_GRACE_MS = 5 * 60_000;
const WORK: AfterRound = { kind: 'work' };

export const graceOf = ({ ledger }: Loop): number => ledger.read().frozen.settings.prGraceMs ?? DEFAULT_GRACE_MS;

const end = (message: string): Stop => ({ kind: 'stop', reason: 'dod', message });

/** Records what is new of the pull request, and returns all that is known of it. */
function note({ ledger }: Loop, news: Partial<PullRequestRecord>): PullRequestRecord {
  const known = ledger.read().pullRequest;
  const pullRequest = { ...known, ...news } as PullRequestRecord;
  if (JSON.stringify(pullRequest) !== JSON.stringify(known)) ledger.append({ type: 'pull-request', pullRequest });
  return pullRequest;
}

function endWithoutChecks({ ledger }: Loop, message: string): Stop {
  ledger.append({ type: 'pull-request', pullRequest: ledger.read().pullRequest, isOver: true });
  return end(message);
}

/** Merges what others have pushed to the branch, or else a base that the pull request conflicts with. False where there is neither. */
async function takeInCommits(
  { loop, destination, tip }: Round,
  request: PullRequest | undefined,
  heads: Map<string, string>,
): Promise<boolean> {
  for (const branch of [destination.branch, ...(request?.conflicts ? [request.base] : [])]) {
    const head = heads.get(branch);
    if (!head || (await isAncestor(loop.root, head, tip))) continue;
    // Where the person has the branch checked out, the workers wait for them to leave it.
    const isTaken = loop.ledger.read().run?.workspace === 'private' && (await branchTaken(loop));
    if (!isTaken) await mergeIntoBranch(loop, `${destination.remote}/${branch}`, head);
    return true;
  }
  return false;
}

async function whatHoldsPush(
  { loop, destination, tip }: Round,
  heads: Map<string, string>,
): Promise<AfterRound | undefined> {
  const unpushed = await whyBaseIsUnpushed(loop, destination, heads);
  if (unpushed) return { kind: 'wait', message: unpushed, needsPerson: true };
  const { moves, holding } = await weighRisks(loop, tip, [...heads.values()]);
  applyMoves(loop, moves);
  const cards = listSome(
    holding.map((id) => `card ${id}`),
    8,
  );
  return holding.length > 0
    ? end(`Nothing is pushed until you have judged ${cards}. Then run with --pr again.`)
    : undefined;
}

async function publish(
  { loop, destination, forge, tip, signal }: Round,
  known: PullRequest | undefined,
  head: string | undefined,
): Promise<PullRequest> {
  const { branch, base, remote } = destination;
  if (head !== tip) {
    await push(destination, tip, branch, head, signal);
    notice(loop, `Pushed ${tip.slice(0, 7)} to ${branch} on ${remote}.`);
  }
  if (known) return known;
  const report = await reportOf(loop);
  const opened = await forge.openDraft({
    branch,
    base,
    title: report.title,
    description: withReport('', reportMarkdown(report)),
  });
  notice(loop, `Opened a draft pull request: ${opened.url}`);
  return opened;
}

function noteRequest({ loop, tip }: Round, { number, url, isDraft }: PullRequest, base: string): void {
  const known = loop.ledger.read().pullRequest;
  const isSame = known?.number === number;
  if (!isSame)
    note(loop, {
      number,
      url,
      isDraft,
      base,
      readyAt: undefined,
      knownChecks: [],
      commit: tip,
      pushedAt: Date.now(),
      checks: 'pending',
      words: '',
      skippedInDraft: [],
    });
  else if (known.commit !== tip)
    note(loop, { isDraft, commit: tip, pushedAt: Date.now(), checks: 'pending', words: '', skippedInDraft: [] });
  else note(loop, { isDraft });
}

async function readChecks({ loop, forge, tip }: Round, request: PullRequest, base: string): Promise<ChecksVerdict> {
  const checks = await forge.checksOn(tip);
  const onBase = await withoutOtherFailures(forge, await forge.checksOn(base), checks);
  const expected = await forge.expectedChecks(tip, request.base);
  const known = note(loop, {});
  const skipped = checks.filter(({ state }) => state === 'skipped');
  const record = {
    ...known,
    knownChecks: [
      ...new Set([...known.knownChecks, ...checks.filter((check) => !skipped.includes(check)).map(labelOfCheck)]),
    ],
    skippedInDraft: request.isDraft ? skipped.map(({ id }) => id) : known.skippedInDraft,
  };
  const verdict = judgeChecks({ checks, onBase, expected, record, graceMs: graceOf(loop), now: Date.now() });
  note(loop, { ...record, checks: verdict.state, words: verdict.words });
  return verdict;
}

/** The description is read again just before it is written, since a person may be editing it. */
async function describe({ loop, destination, forge }: Round, seen: PullRequest): Promise<void> {
  const report = reportMarkdown(await reportOf(loop));
  const isCurrent = ({ description }: PullRequest): boolean =>
    withReport(description, report) === description.replaceAll('\r\n', '\n').trimEnd();
  const request = isCurrent(seen) ? undefined : await forge.find(destination.branch, seen.number);
  if (request) await forge.describe(request, withReport(request.description, report));
}

/** Noted first: after a crash between the two, the loop must know that it was not the person who marked it ready. */
async function markReady({ loop, forge }: Round, request: PullRequest): Promise<AfterRound> {
  note(loop, { readyAt: Date.now(), checks: 'pending' });
  await forge.setDraft(request, false);
  note(loop, { isDraft: false });
  return { kind: 'wait', message: 'The pull request is marked ready, which may start more checks.' };
}

/** With nothing for the agent to do: the wait, or the end. */
async function conclude(
  round: Round,
  request: PullRequest,
  { state, words, needs }: ChecksVerdict,
): Promise<AfterRound> {
  const { loop, forge } = round;
  const { doubts, unproven, met_here } = await statusOf(loop);
  const { readyAt, pushedAt } = note(loop, {});
  const isSound = met_here && doubts + unproven === 0;
  if (state === 'pending' && needs !== 'ready')
    return { kind: 'wait', message: words, needsPerson: needs === 'person' };
  if (!isSound) {
    const becomesDraft = !request.isDraft && readyAt !== undefined;
    if (becomesDraft) await forge.setDraft(request, true);
    const { isDraft } = note(loop, becomesDraft ? { isDraft: true, readyAt: undefined } : {});
    return end(`${words} It ${isDraft ? 'stays a draft, and ' : ''}waits for your review here: ${request.url}`);
  }
  if (state === 'failed')
    return {
      kind: 'wait',
      message: `${words} Its card is closed, so have it run again, or send the card back.`,
      needsPerson: true,
    };
  if (request.conflicts === undefined && Date.now() - pushedAt < settlingMs(graceOf(loop)))
    return { kind: 'wait', message: 'Waiting to hear whether the pull request conflicts with its base.' };
  return request.isDraft ? markReady(round, request) : end(`${words} It is ready for review: ${request.url}`);
}

export async function makeRound(round: Round): Promise<AfterRound> {
  const { loop, destination, forge, tip, signal } = round;
  const found = await forge.find(destination.branch, loop.ledger.read().pullRequest?.number);
  if (found?.state === 'merged' && found.head === tip)
    return endWithoutChecks(loop, `The pull request is merged: ${found.url}`);
  if (found && found.state !== 'open') throw endedRequestError(found);
  const baseName = found?.base ?? destination.base;
  const heads = await headsOf(destination, [destination.branch, destination.base, baseName], signal);
  const [head, base] = [heads.get(destination.branch), heads.get(baseName)];
  if (!base) throw new InfraError(`${destination.remote} no longer has the branch ${baseName}. Push it again.`, RETRY);
  if (!found && (await isAncestor(loop.root, tip, base)))
    return endWithoutChecks(
      loop,
      `The Definition of Done passes. ${baseName} has all of the work, so there is no pull request to open.`,
    );
  if (loop.ledger.read().pullRequest) note(loop, { base });

  if (await takeInCommits(round, found, heads)) return WORK;
  const held = found && head === tip ? undefined : await whatHoldsPush(round, heads);
  if (held) return held;
  const request = await publish(round, found, head);
  noteRequest(round, request, base);
  if (!found && (await takeInCommits(round, request, heads))) return WORK;

  const threads = await forge.threadsOf(request);
  const facts = await reviewFacts(loop);
  await replyToThreads(forge, threads, facts, tip);
  applyMoves(loop, planThreads(threads, tip, facts.cards));
  const verdict = await readChecks(round, request, base);
  if (verdict.failed) applyMoves(loop, await planFailures(loop, forge, tip, verdict.failed));
  if (verdict.state === 'passed') applyMoves(loop, planPassed(readBoard(loop)));
  if (requiredCards(loop.board.list().cards, loop.ledger.read()).length > 0) return WORK;
  await describe(round, request);
  return conclude(round, request, verdict);
}
