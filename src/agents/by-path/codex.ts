import { join, relative } from 'node:path';
import type { CopyOf } from '../agent.ts';

/**
 * Codex reads a project's .codex/ only where it is trusted, and looks that up by the working folder or the top of the
 * repository. These arguments give the copy the checkout's standing, for one call.
 */
export function trustForCodex(copyOf: CopyOf | undefined, cwd: string, config: Record<string, unknown>): string[] {
  if (!copyOf) return [];
  const entries = [...new Set([copyOf.root, cwd])].flatMap((folder) => {
    const level = Object(config.projects)[join(copyOf.checkout, relative(copyOf.root, folder))]?.trust_level;
    return level ? `${JSON.stringify(folder)}={trust_level=${JSON.stringify(level)}}` : [];
  });
  // As one table, since a dotted key would be split at the dots of the path.
  return entries.length > 0 ? ['-c', `projects={${entries.join(',')}}`] : [];
}
