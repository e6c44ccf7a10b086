import { realpathSync, statSync } from 'node:fs';
import { dirname, relative, resolve } from 'node:path';
import { shortHash } from '../../system/hash.ts';
import { clip, codeSpan, fenced, oneLine } from '../../system/text.ts';
import type { CommandResult } from '../command.ts';
import { type Diagnostic, readDiagnostics } from './diagnostic-forms.ts';
import type { Finding, SourceResult } from './finding.ts';
import { listed, word } from './finding.ts';
import { fixCommandOf, ruleOf } from './rules.ts';

export interface Place {
  root: string;
  cwd: string;
}

/** What one command said of one file. */
interface Report {
  command: string;
  texts: Set<string>;
  rules: string[];
  fix: string | undefined;
}

const REPORT_BYTES = 2500;
/** After SIGABRT, SIGKILL, SIGSEGV and SIGTERM: how a linter ends that runs out of memory. */
const KILLED = [134, 137, 139, 143];
/** After a syntax error tsc checks no types, so its silence about other files means nothing. */
const STOPPED_EARLY = /\berror TS1[01]\d\d: .*(?:expected|unterminated)/i;

function realFile(path: string): string | undefined {
  try {
    return statSync(path).isFile() ? realpathSync(path) : undefined;
  } catch {
    return undefined;
  }
}

/** The path from the root. Cargo's paths start at its workspace, which may lie above the folder that it ran in. */
function locate(path: string, { root, cwd }: Place): string | undefined {
  for (let folder = cwd; ; folder = dirname(folder)) {
    const file = realFile(resolve(folder, path));
    if (file) {
      const inside = relative(realpathSync(root), file);
      return /^\.\.\/|(?:^|\/)(?:node_modules|site-packages|\.goal-loop)\//.test(inside) ? undefined : inside;
    }
    if (folder.length <= root.length) return undefined;
  }
}

/** Warnings count only where there is no error: then they are what made the command red. */
function diagnosticsOf(output: string, place: Place): Diagnostic[] {
  const printed = readDiagnostics(output);
  const files = new Map([...new Set(printed.map(({ path }) => path))].map((path) => [path, locate(path, place)]));
  const all = printed.map((one) => ({ ...one, path: files.get(one.path) ?? '' })).filter(({ path }) => path);
  const errors = all.filter(({ warning }) => !warning);
  return errors.length > 0 ? errors : all;
}

function shown({ command, texts }: Report): object {
  let length = 0;
  const fitting = [...texts].filter((text, index) => {
    length += text.length;
    return index === 0 || length <= REPORT_BYTES;
  });
  const text = fenced(clip(fitting.join('\n'), 2 * REPORT_BYTES));
  return { command: codeSpan(oneLine(command)), text, more: texts.size - fitting.length };
}

export const diagnosticsFingerprint = (path: string): string => shortHash('diagnostics', path);

function toFinding([path, reports]: [string, Report[]]): Finding {
  const rules = new Map<string, number>();
  for (const rule of reports.flatMap((report) => report.rules)) rules.set(rule, (rules.get(rule) ?? 0) + 1);
  return {
    source: 'diagnostics',
    fingerprint: diagnosticsFingerprint(path),
    ...word('diagnostics', path, { file: codeSpan(path), reports: reports.map(shown) }),
    files: [path],
    check: reports[0]?.command,
    rules: Object.fromEntries(rules),
    fix: reports[0]?.fix,
  };
}

export function stoppedEarly(diagnostics: Diagnostic[]): boolean {
  return diagnostics.some(({ text }) => STOPPED_EARLY.test(text));
}

function problemOf({ command, ending, exitCode }: CommandResult, diagnostics: Diagnostic[]): string | undefined {
  const name = codeSpan(oneLine(command));
  if (ending !== 'exited') return `${name} ${ending === 'timeout' ? 'timed out' : 'did not finish'}.`;
  if (KILLED.includes(exitCode)) return `${name} was ended by a signal.`;
  if (diagnostics.length === 0) return `${name} failed, but named no line of a file in this project.`;
  return stoppedEarly(diagnostics) ? `${name} stopped at a syntax error.` : undefined;
}

/** All that a red check complains of. Undefined where it names nothing, or could not look at everything. */
export function errorsIn(result: CommandResult, place: Place): Diagnostic[] | undefined {
  const diagnostics = diagnosticsOf(result.output, place);
  return problemOf(result, diagnostics) ? undefined : diagnostics;
}

/** A finding for each file that a red `verify` command complains of. */
export function findDiagnostics(results: CommandResult[], place: Place): SourceResult {
  const byFile = new Map<string, Report[]>();
  const problems: string[] = [];
  for (const result of results.filter(({ passed }) => !passed)) {
    const diagnostics = diagnosticsOf(result.output, place);
    const fix = fixCommandOf(result);
    for (const diagnostic of diagnostics) {
      const { path, text } = diagnostic;
      const reports = byFile.get(path) ?? [];
      if (reports.at(-1)?.command !== result.command)
        reports.push({ command: result.command, texts: new Set(), rules: [], fix });
      reports.at(-1)?.texts.add(text);
      reports.at(-1)?.rules.push(ruleOf(diagnostic));
      byFile.set(path, reports);
    }
    const problem = problemOf(result, diagnostics);
    if (problem) problems.push(problem);
  }
  return listed([...byFile].map(toFinding), results.length, problems);
}
