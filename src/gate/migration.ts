import { basename } from 'node:path';
import type { BrokenCheck } from '../state/verdict.ts';
import { phrase } from '../system/templates.ts';
import { type GateFinding, note, type Objection } from './findings.ts';
import type { Submission } from './submission.ts';
import { isSettings } from './test-files/roles.ts';

/** These decide what is installed beside the code, so two checkouts that share an install cannot differ in them. */
const INSTALLS =
  /^((package-lock|npm-shrinkwrap)\.json|pnpm-lock\.yaml|(yarn|bun|uv|poetry|pdm|Pipfile|composer)\.lockb?|(requirements|constraints)[\w.-]*\.(txt|in))$/;
const MANIFESTS =
  /^(go\.(mod|sum|work)|(Cargo|Gemfile|mix|deno)\.lock|Gemfile|Pipfile|setup\.py|composer\.json|pom\.xml|pnpm-workspace\.yaml|rust-toolchain(\.toml)?|\.(nvmrc|editorconfig|tool-versions|[a-z]+-version))$|\.(gradle(\.kts)?|csproj|gemspec)$/;

function decidesInstall(path: string): boolean {
  return INSTALLS.test(basename(path)) || /(^|\/)requirements\/[^/]+\.(txt|in)$/.test(path);
}

export function isManifest(path: string): boolean {
  return isSettings(path) || decidesInstall(path) || MANIFESTS.test(basename(path));
}

/**
 * A step that only changes settings or dependencies, and reports `progress`, may turn checks red. Its objections then
 * become a debt, which the loop must pay before the goal is met.
 */
export function unlessMigrating(
  { changes, report }: Submission,
  objections: Objection[],
  check: BrokenCheck,
): GateFinding[] {
  if (objections.length === 0 || changes.length === 0 || !changes.every(({ path }) => isManifest(path)))
    return objections;
  if (report?.status !== 'progress') return objections.map((each) => ({ ...each, fix: phrase('migration.hint') }));
  return [{ kind: 'broke', check }, note('migration.broke', check)];
}
