import type { PullRequestRecord } from '../../state/subjects/pull-request.ts';
import { codeSpan, listSome, oneLine } from '../../system/text.ts';
import type { ExpectedChecks, RemoteCheck } from './forge.ts';

/** What is known of one commit's checks. Plain data. */
export interface ChecksSeen {
  checks: RemoteCheck[];
  /** On the last commit of the branch that the pull request is to be merged into. */
  onBase: RemoteCheck[];
  expected: ExpectedChecks;
  record: Pick<PullRequestRecord, 'isDraft' | 'pushedAt' | 'readyAt' | 'knownChecks' | 'skippedInDraft'>;
  /** How long a check may take to appear. */
  graceMs: number;
  now: number;
}

export interface ChecksVerdict {
  state: PullRequestRecord['checks'];
  words: string;
  /** Those that fail here, and not on the base. */
  failed?: RemoteCheck[];
  /** Time alone will not end the wait: the draft has to be marked ready, or a person has to act. */
  needs?: 'ready' | 'person' | undefined;
}

export const labelOfCheck = ({ group, name }: RemoteCheck): string =>
  group && group !== name ? `${group} / ${name}` : name;

/** How long to listen for more where nothing says that more will come. */
export const settlingMs = (graceMs: number): number => graceMs / 10;

const labelsOf = (checks: RemoteCheck[]): string[] => [...new Set(checks.map(labelOfCheck))];
const listed = (labels: string[]): string => listSome(labels.map((label) => codeSpan(oneLine(label, 80))));
const inState = (checks: RemoteCheck[], state: RemoteCheck['state']): RemoteCheck[] =>
  checks.filter((check) => check.state === state);
const pending = (words: string, needs?: ChecksVerdict['needs']): ChecksVerdict => ({ state: 'pending', words, needs });

function awaitUnfinished({ checks, onBase }: ChecksSeen): ChecksVerdict | undefined {
  const failed = labelsOf(inState(checks, 'failed'));
  const running = labelsOf(inState(checks, 'running'));
  const toCompare = labelsOf(inState(onBase, 'running')).filter((label) => failed.includes(label));
  const cancelled = labelsOf(inState(checks, 'cancelled'));
  if (running.length > 0) return pending(`Waiting for ${listed(running)}.`);
  if (toCompare.length > 0) return pending(`Waiting to see whether the base fails ${listed(toCompare)} too.`);
  return cancelled.length > 0
    ? pending(`Cancelled, or not allowed to start: ${listed(cancelled)}. Have that run.`, 'person')
    : undefined;
}

/** A check that the base or an earlier commit has may never come, so it is waited for only so long. One that must come is waited for until it does. */
function awaitUnreported({ checks, onBase, expected, record, graceMs, now }: ChecksSeen): ChecksVerdict | undefined {
  const labels = labelsOf(checks);
  const likely = [...labelsOf(onBase.filter(({ state }) => state !== 'skipped')), ...record.knownChecks].filter(
    (label) => !labels.includes(label),
  );
  const required = expected.required.filter((name) => !checks.some((check) => check.name === name));
  const mustCome = required.length > 0 || (expected.areSure && checks.length === 0);
  if (!mustCome && likely.length === 0) return undefined;
  const missing = [...new Set(mustCome ? required : likely)];
  const words =
    missing.length > 0
      ? `Not reported yet: ${listed(missing)}.`
      : 'No check has been reported yet, though the repository has some.';
  if (now - Math.max(record.pushedAt, record.readyAt ?? 0) < graceMs) return pending(words);
  if (record.isDraft && (mustCome || checks.length === 0)) return pending(words, 'ready');
  return mustCome ? pending(`${words} See why they do not start.`, 'person') : undefined;
}

/** One that was skipped on the draft, and does not run once that is ready, was skipped for another reason, unless its pipeline minds drafts. */
function awaitRerun({ checks, expected, record, graceMs, now }: ChecksSeen): ChecksVerdict | undefined {
  const stale = inState(checks, 'skipped').filter(({ id }) => record.skippedInDraft.includes(id));
  if (stale.length === 0) return undefined;
  const words = `Skipped on the draft, and not run since: ${listed(labelsOf(stale))}.`;
  if (now - (record.readyAt ?? record.pushedAt) < graceMs) return pending(words);
  const mustRun = stale.length === checks.length || stale.some(({ group }) => expected.mindingDrafts.includes(group));
  return mustRun ? pending(`${words} Have that run.`, 'person') : undefined;
}

function awaitSurprises({ onBase, expected, record, graceMs, now }: ChecksSeen): ChecksVerdict | undefined {
  const isRecent = (at = 0): boolean => now - at < settlingMs(graceMs);
  const isFirstOfItsKind = onBase.length + expected.required.length === 0;
  const mayCome =
    (isFirstOfItsKind && isRecent(record.pushedAt)) || (expected.mindingDrafts.length > 0 && isRecent(record.readyAt));
  return mayCome ? pending('Waiting to see which checks start.') : undefined;
}

/** The first reason to wait decides. Only with none have the checks passed. */
export function judgeChecks(seen: ChecksSeen): ChecksVerdict {
  const { checks, onBase, record } = seen;
  const mayBeBases = labelsOf([...inState(onBase, 'failed'), ...inState(onBase, 'running')]);
  const failed = inState(checks, 'failed').filter((check) => !mayBeBases.includes(labelOfCheck(check)));
  if (failed.length > 0)
    return { state: 'failed', failed, words: `Failing on the pull request: ${listed(labelsOf(failed))}.` };
  const skipped = record.isDraft ? labelsOf(inState(checks, 'skipped')) : [];
  const draft = skipped.length > 0 ? pending(`Skipped while it is a draft: ${listed(skipped)}.`, 'ready') : undefined;
  const wait = awaitUnfinished(seen) ?? draft ?? awaitUnreported(seen) ?? awaitRerun(seen) ?? awaitSurprises(seen);
  if (wait) return wait;
  if (checks.length === 0) return { state: 'none', words: 'The repository runs no checks on the pull request.' };
  const bases = labelsOf(inState(checks, 'failed'));
  return {
    state: 'passed',
    words: `The pull request's checks pass${bases.length > 0 ? `, but for what fails on its base too: ${listed(bases)}` : ''}.`,
  };
}
