import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { parse } from 'jsonc-parser';
import { isInside } from '../../state/paths.ts';
import { readIfPresent } from '../../system/files.ts';
import { turnPaths } from '../../workspace/copy/relocate.ts';
import { expandPath, homeOf } from '../../workspace/sandbox/places.ts';
import type { CopyOf } from '../agent.ts';

/** One folder's part of ~/.claude.json. */
interface Project {
  hasTrustDialogAccepted?: boolean;
  /** What `claude mcp add` writes by default. */
  mcpServers?: Record<string, unknown>;
  disabledMcpServers?: string[];
  disabledMcpjsonServers?: string[];
}

export interface ClaudeCarried {
  /** For `--settings`. */
  settings: object;
  /** For `--mcp-config`. */
  servers: string | undefined;
  /** For `--disallowedTools`. */
  refused: string[];
}

/** The shared settings open nothing in a folder that is not trusted. The person's local ones need no trust. */
function sharedPermissions({ checkout }: CopyOf, env: NodeJS.ProcessEnv): object {
  const { allow, additionalDirectories = [] } =
    parse(readIfPresent(join(checkout, '.claude/settings.json')) ?? '')?.permissions ?? {};
  const folders = (additionalDirectories as string[]).map((path) => expandPath(path, checkout, env));
  const apart = folders.filter((folder) => !isInside(folder, checkout) && !isInside(checkout, folder));
  return { permissions: { allow, additionalDirectories: apart } };
}

/** What Claude Code keeps under the checkout's path, in a form that holds for one call in the copy. */
export function carriedForClaude(copyOf: CopyOf | undefined, env: NodeJS.ProcessEnv): ClaudeCarried {
  if (!copyOf) return { settings: {}, servers: undefined, refused: [] };
  const file = resolve(env.CLAUDE_CONFIG_DIR || homeOf(env), '.claude.json');
  const project: Project = parse(readIfPresent(file) ?? '')?.projects?.[copyOf.checkout] ?? {};
  const { hasTrustDialogAccepted, mcpServers = {}, disabledMcpServers = [], disabledMcpjsonServers } = project;
  const enabled = Object.entries(mcpServers).filter(([name]) => !disabledMcpServers.includes(name));
  // A server that is given the checkout must not edit that. Its own program may be only there.
  const turn = (_: string, value: unknown): unknown =>
    typeof value === 'string' ? turnPaths(value, [[copyOf.checkout, copyOf.root]], existsSync) : value;
  return {
    settings: { disabledMcpjsonServers, ...(hasTrustDialogAccepted && sharedPermissions(copyOf, env)) },
    servers: enabled.length > 0 ? JSON.stringify({ mcpServers: Object.fromEntries(enabled) }, turn) : undefined,
    refused: disabledMcpServers.map((name) => `mcp__${name.replace(/[^\w-]/g, '_')}`),
  };
}
