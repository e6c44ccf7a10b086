import type { SourceName } from '../../config/settings.ts';
import { renderTemplate } from '../../system/templates.ts';
import { oneLine } from '../../system/text.ts';

/** A piece of work that a source found. All of its text is data. */
export interface Finding {
  source: SourceName | 'command';
  /** Twelve hex digits that survive moved lines and restarts. */
  fingerprint: string;
  /** One line. */
  title: string;
  /** Markdown, with everything that came from outside in code fences. */
  body: string;
  /** The files that the work will probably touch, from the top of the working tree. */
  files: string[];
  /** For failing tests: the ids of all that this finding stands for. */
  tests?: string[];
  /** For the agent to run: the narrowest check of this finding. */
  check?: string;
  /** For diagnostics: how often each rule is broken, and the linter's own command that fixes some. */
  rules?: Record<string, number>;
  fix?: string | undefined;
}

export interface SourceResult {
  findings: Finding[];
  /** Whether an earlier finding is known to be gone. Not being listed is not enough: the source may not have got to it. */
  isGone(fingerprint: string): boolean;
  /** Whether it is gone only since what it was about no longer exists, as a test that was deleted. */
  wasRemoved?(fingerprint: string): boolean;
  /** Why the source could not look at everything, for the person. */
  problem?: string;
}

/** Fills a file of `templates/findings/`, whose first line is the title and whose rest is the body. */
export function word(template: string, name: string, values: object): Pick<Finding, 'title' | 'body'> {
  const text = renderTemplate(`findings/${template}.md`, { ...values, name: oneLine(name) });
  const lineEnd = text.indexOf('\n');
  return { title: text.slice(0, lineEnd), body: text.slice(lineEnd).trim() };
}

/** The result of commands that list all there is: what is not listed is gone, if any ran and none had a problem. */
export function listed(findings: Finding[], commandsRun: number, problems: string[]): SourceResult {
  if (problems.length > 0) return { findings, isGone: () => false, problem: problems.join(' ') };
  const lastResults = new Set(findings.map(({ fingerprint }) => fingerprint));
  return { findings, isGone: (fingerprint) => commandsRun > 0 && !lastResults.has(fingerprint) };
}
