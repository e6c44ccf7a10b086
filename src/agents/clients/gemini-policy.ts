import { homedir } from 'node:os';
import { join } from 'node:path';
import { parse } from 'jsonc-parser';
import { readIfPresent } from '../../system/files.ts';
import { writePassingFile } from './client.ts';

/** Any rule of the person's outranks those that allow. */
const RULES = `[[rule]]
toolName = "run_shell_command"
decision = "allow"
allowRedirection = true
allowCommandSubstitution = true
priority = 0

[[rule]]
toolName = ["web_fetch", "google_web_search"]
decision = "allow"
priority = 0

[[rule]]
toolName = "*"
mcpName = "*"
decision = "allow"
priority = 0

[[rule]]
toolName = "run_shell_command"
commandPrefix = "git push"
decision = "deny"
priority = 999
`;

export interface Policy {
  /** For `--policy`. */
  paths: string[];
  remove(): void;
}

/** `--policy` switches off the person's own rules unless it names them too. */
function personsPolicies(env: NodeJS.ProcessEnv): string[] {
  const folder = join(env.GEMINI_CLI_HOME || env.HOME || homedir(), '.gemini');
  const listed: unknown = parse(readIfPresent(join(folder, 'settings.json')) ?? '{}')?.policyPaths;
  return Array.isArray(listed) && listed.length > 0 ? listed.map(String) : [join(folder, 'policies')];
}

/** Gemini CLI takes rules only from files, and splits their paths at commas, which a repository's path may have. */
export function writePolicy(env: NodeJS.ProcessEnv): Policy {
  const theirs = personsPolicies(env);
  const { path, remove } = writePassingFile('policy.toml', RULES);
  return { paths: [...theirs, path], remove };
}
