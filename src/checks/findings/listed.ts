import type { Finding, SourceResult } from './finding.ts';

/** The result of commands that list all there is: what is not listed is gone, if any ran and none had a problem. */
export function listed(findings: Finding[], commandsRun: number, problems: string[]): SourceResult {
  if (problems.length > 0) return { findings, isGone: () => false, problem: problems.join(' ') };
  const standing = new Set(findings.map(({ fingerprint }) => fingerprint));
  return { findings, isGone: (fingerprint) => commandsRun > 0 && !standing.has(fingerprint) };
}
