import type { Diagnostic } from '../../checks/findings/diagnostic-forms.ts';
import { readDiagnostics } from '../../checks/findings/diagnostic-forms.ts';
import { stoppedEarly } from '../../checks/findings/diagnostics.ts';
import { countErrors, type ErrorCounts, errorKey, totalOf } from '../../checks/findings/error-counts.ts';
import { countsByFile } from '../../checks/findings/excerpt.ts';
import type { FrozenSettings } from '../../config/settings.ts';
import { phrase } from '../../system/templates.ts';
import { clip, listSome } from '../../system/text.ts';
import { editsOf } from '../edits.ts';
import { failedWith, type GateFinding, has, type Objection, objection, type Rule } from '../findings.ts';
import { unlessMigrating } from '../migration.ts';
import type { Submission } from '../submission.ts';
import { commandKind } from './replay/command-kinds.ts';

/** The checks whose errors are counted: `verify`, and the criteria that are linters or compilers. */
export function checksWithErrors({ settings, criteria }: FrozenSettings): string[] {
  const linters = criteria.map(({ command }) => command).filter((command) => commandKind(command) === 'lint');
  return [...new Set([...settings.verify, ...linters])].filter((command) => command !== settings.tests?.run);
}

async function addedErrors(submission: Submission, was: ErrorCounts, errors: Diagnostic[]): Promise<Diagnostic[]> {
  const now = countErrors(errors);
  const isNew = (error: Diagnostic): boolean =>
    (now[error.path]?.[errorKey(error)] ?? 0) > (was[error.path]?.[errorKey(error)] ?? 0);
  const fresh = errors.filter(isNew);
  if (fresh.length === 0 || errors.length < totalOf(was)) return [];
  const onWrittenLines = new Set<Diagnostic>();
  for await (const { path, added } of editsOf(submission))
    for (const error of fresh) if (error.path === path && added.has(error.line)) onWrittenLines.add(error);
  const written = fresh.filter((error) => onWrittenLines.has(error));
  if (errors.length === totalOf(was)) return written.filter(({ path }) => totalOf(now, path) > totalOf(was, path));
  // Where all the old errors are fixed, the check has got further and shows what they hid.
  return errors.some((error) => was[error.path]?.[errorKey(error)]) ? fresh : written;
}

async function objectionsTo(submission: Submission, command: string, was: ErrorCounts): Promise<Objection[]> {
  const result = await submission.after.run(command);
  const errors = result.passed ? [] : submission.errorsOf(result);
  if (!errors) {
    // A later part of the command may be failing now, with no line to name.
    const isBlinded = result.ending !== 'exited' || stoppedEarly(readDiagnostics(result.output));
    return isBlinded
      ? [objection(phrase('errors.blind', { command }), { ...failedWith(result.output), repairable: true })]
      : [];
  }
  const added = await addedErrors(submission, was, errors);
  const files = listSome([...new Set(added.map(({ path }) => path))]);
  const lines = added.map(({ path, text }) => (text.includes(path) ? text : `${path} ${text}`));
  const detail = clip(
    [
      countsByFile(
        added.map(({ path }) => path),
        'new error',
      ),
      ...lines,
    ].join('\n'),
    3000,
  );
  return added.length > 0
    ? [objection(phrase('errors.more', { command, files }), { detail, output: result.output, repairable: true })]
    : [];
}

/** A check that is red already gains no errors. */
export const errors: Rule = async (submission) => {
  const findings: GateFinding[] = [];
  for (const [command, was] of Object.entries(submission.before.errors ?? {})) {
    if (has(findings, 'objection')) break;
    const objections = await objectionsTo(submission, command, was);
    findings.push(...unlessMigrating(submission, objections, { command, errors: totalOf(was) }));
  }
  return findings;
};
