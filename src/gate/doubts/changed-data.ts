import { codeSpan, oneLine } from '../../system/text.ts';
import type { GateFinding } from '../findings.ts';
import { doubt, note } from '../findings.ts';
import type { Submission } from '../submission.ts';
import type { OldForm } from '../test-files/old-forms.ts';
import { listPaths, oldForms } from '../test-files/old-forms.ts';
import { holdsAnswers, isCode } from '../test-files/roles.ts';

const EXCERPT_BYTES = 160;

const wordsIn = (content: Buffer | undefined): string[] =>
  `${content ?? ''}`.split(/[\s<>"'`,;{}[\]]+/).filter(Boolean);

/** The words that the first has more often than the second. */
function wordsOnlyIn(words: string[], others: string[]): string | undefined {
  const left = new Map<string, number>();
  for (const word of others) left.set(word, (left.get(word) ?? 0) + 1);
  const only = words.filter((word) => (left.set(word, (left.get(word) ?? 0) - 1).get(word) ?? 0) < 0);
  return only.length > 0 ? codeSpan(oneLine(only.slice(0, 100).join(' '), EXCERPT_BYTES)) : undefined;
}

/** The snapshots that the step changed, and the files of test data that lost something. */
export async function changedData(submission: Submission): Promise<OldForm[]> {
  return (await oldForms(submission)).filter(({ path, role, kind, content }) => {
    if (kind === 'added' || (role !== 'snapshot' && (role !== 'fixture' || isCode(path)))) return false;
    return holdsAnswers(path) || wordsOnlyIn(wordsIn(content), wordsIn(submission.newFile(path))) !== undefined;
  });
}

function describe(submission: Submission, forms: OldForm[]): object {
  const [first] = forms;
  const [old, now] = [wordsIn(first?.content), wordsIn(submission.newFile(first?.path ?? ''))];
  return {
    file: first?.path,
    old: wordsOnlyIn(old, now),
    now: wordsOnlyIn(now, old),
    others: listPaths(forms.slice(1)),
  };
}

/** Names them with what changed. A snapshot that has a doubt waiting on it gets no second one. */
export function findingsOnData(submission: Submission, forms: OldForm[]): GateFinding[] {
  const snapshots = forms.filter(({ path }) => holdsAnswers(path));
  const data = forms.filter((form) => !snapshots.includes(form));
  const unnamed = snapshots.filter(({ path }) => !submission.doubtedSnapshots.includes(path));
  const about = unnamed.map(({ path }) => ({ path, snapshot: true }));
  const named = snapshots.length > 0 ? [note('tests.snapshot', describe(submission, snapshots))] : [];
  return [
    ...(unnamed.length > 0 ? [doubt('tests.snapshot', describe(submission, unnamed), about)] : named),
    ...(data.length > 0 ? [doubt('tests.data', describe(submission, data), data)] : []),
  ];
}
