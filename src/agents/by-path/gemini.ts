import { dirname, join, relative } from 'node:path';
import { parse } from 'jsonc-parser';
import { realPath } from '../../state/locate.ts';
import { isInside } from '../../state/paths.ts';
import { readIfPresent } from '../../system/files.ts';
import { homeOf } from '../../workspace/sandbox/places.ts';
import type { CopyOf } from '../agent.ts';

/** Gemini CLI reads a project's .gemini/ only in a trusted folder. The longest of the person's rules that covers it decides. */
export function trustForGemini(copyOf: CopyOf | undefined, cwd: string, env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  if (!copyOf || env.GEMINI_CLI_TRUST_WORKSPACE) return {};
  const original = join(copyOf.checkout, relative(copyOf.root, cwd));
  const file =
    env.GEMINI_CLI_TRUSTED_FOLDERS_PATH || join(env.GEMINI_CLI_HOME || homeOf(env), '.gemini/trustedFolders.json');
  const [[, level] = []] = Object.entries(parse(readIfPresent(file) ?? '') ?? {})
    .filter(([path, rule]) => isInside(realPath(rule === 'TRUST_PARENT' ? dirname(path) : path), original))
    .sort(([a], [b]) => b.length - a.length);
  return level === 'TRUST_FOLDER' || level === 'TRUST_PARENT' ? { GEMINI_CLI_TRUST_WORKSPACE: 'true' } : {};
}
