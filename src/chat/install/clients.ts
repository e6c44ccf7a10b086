import { readdirSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { ifPresent, statIfPresent } from '../../system/files.ts';
import { findProgram, packagePath } from '../../system/installation.ts';
import { renderTemplate } from '../../system/templates.ts';
import { jsonPart, type Part, tomlServer, wholeFile } from './parts.ts';
import { hookLine, mcpCommand, type Scope } from './scope.ts';

export interface Client {
  name: string;
  title: string;
  /** Its programs, and its folder in the person's home. Either shows that it is in use. */
  programs: string[];
  home: string;
  parts(scope: Scope): Part[];
  /** What the person must still do by hand. */
  trust?(scope: Scope): string;
}

/** The end-of-turn hook runs the checks and sits out the interval. */
const STOP_SECS = 4 * 3600;
const OTHER_SECS = 30;
const EVENTS = { stop: 'Stop', tool: 'PreToolUse', prompt: 'UserPromptSubmit', start: 'SessionStart' };
const GEMINI_EVENTS = { stop: 'AfterAgent', tool: 'BeforeTool', prompt: 'BeforeAgent', start: 'SessionStart' };

function hooks(scope: Scope, client: string, path: string, tools: string): Part {
  const [events, perSecond] = client === 'gemini' ? [GEMINI_EVENTS, 1000] : [EVENTS, 1];
  const entries = Object.entries(events).map(([event, name]) => {
    const timeout = (event === 'stop' ? STOP_SECS : OTHER_SECS) * perSecond;
    const hook = { type: 'command', command: hookLine(scope, event, client), timeout };
    return { at: ['hooks', name], value: { ...(event === 'tool' && { matcher: tools }), hooks: [hook] } };
  });
  return jsonPart('hooks', path, entries);
}

function server(path: string, table: string, value: object): Part {
  return jsonPart('mcp', path, [{ at: [table], key: 'goal-loop', value }]);
}

function skills(folder: string): Part[] {
  const source = packagePath('skills');
  return (ifPresent(() => readdirSync(source, { recursive: true, encoding: 'utf8' })) ?? [])
    .filter((file) => file.includes('/') && statIfPresent(join(source, file))?.isFile())
    .sort()
    .map((file) => wholeFile('skills', join(folder, file), readFileSync(join(source, file), 'utf8')));
}

const sharedSkills = ({ root }: Scope): Part[] => skills(join(root, '.agents/skills'));

/** A client's folder, which a variable may move for the global scope. */
function folderOf({ global, root }: Scope, name: string, variable: string): string {
  return (global && process.env[variable]) || join(root, name);
}

function claudeParts(scope: Scope): Part[] {
  const folder = folderOf(scope, '.claude', 'CLAUDE_CONFIG_DIR');
  const settings = join(folder, scope.global ? 'settings.json' : 'settings.local.json');
  const servers = join(folderOf(scope, '.', 'CLAUDE_CONFIG_DIR'), scope.global ? '.claude.json' : '.mcp.json');
  return [
    hooks(scope, 'claude', settings, '^(Bash|Write|Edit|mcp__goal.loop__.*)$'),
    server(servers, 'mcpServers', mcpCommand(scope)),
    ...skills(join(folder, 'skills')),
  ];
}

function codexParts(scope: Scope): Part[] {
  const folder = folderOf(scope, '.codex', 'CODEX_HOME');
  return [
    hooks(scope, 'codex', join(folder, 'hooks.json'), '^(Bash|apply_patch|mcp__goal.loop__.*)$'),
    tomlServer(join(folder, 'config.toml'), mcpCommand(scope)),
    ...sharedSkills(scope),
  ];
}

function geminiParts(scope: Scope): Part[] {
  const settings = join(folderOf(scope, '.', 'GEMINI_CLI_HOME'), '.gemini/settings.json');
  return [
    hooks(scope, 'gemini', settings, '^(run_shell_command|write_file|replace|mcp_goal.loop_.*)$'),
    server(settings, 'mcpServers', mcpCommand(scope)),
    ...sharedSkills(scope),
  ];
}

function opencodeParts(scope: Scope): Part[] {
  const folder = scope.global
    ? join(folderOf(scope, '.config', 'XDG_CONFIG_HOME'), 'opencode')
    : join(scope.root, '.opencode');
  const name = ['opencode.json', 'opencode.jsonc'].find((file) => statIfPresent(join(folder, file)));
  const { command, args } = mcpCommand(scope);
  const plugin = renderTemplate('hooks/opencode-plugin.js.txt', { program: JSON.stringify(scope.program) });
  return [
    wholeFile('hooks', join(folder, 'plugins/goal-loop.js'), plugin),
    server(join(folder, name ?? 'opencode.json'), 'mcp', { type: 'local', command: [command, ...args] }),
    ...sharedSkills(scope),
  ];
}

export const CLIENTS: Client[] = [
  {
    name: 'claude',
    title: 'Claude Code',
    programs: ['claude'],
    home: '.claude',
    parts: claudeParts,
    trust: ({ global }) =>
      `Start a new chat${global ? '' : ', trust this folder and approve the MCP server goal-loop'}.`,
  },
  {
    name: 'codex',
    title: 'Codex',
    programs: ['codex'],
    home: '.codex',
    parts: codexParts,
    trust: ({ global }) =>
      `Start a new chat${global ? '' : ', trust this folder'}, then type /hooks and trust goal-loop's four hooks. Until then Codex skips them silently.`,
  },
  {
    name: 'gemini',
    title: 'Gemini CLI',
    programs: ['gemini'],
    home: '.gemini/settings.json',
    parts: geminiParts,
    trust: () => 'Start a new chat and trust the folder. In an untrusted one no project hook or MCP server loads.',
  },
  {
    name: 'opencode',
    title: 'OpenCode',
    programs: ['opencode'],
    home: '.config/opencode',
    parts: opencodeParts,
    trust: () => 'Start it anew, so that it loads the plugin.',
  },
  { name: 'cursor', title: 'Cursor', programs: ['cursor', 'cursor-agent'], home: '.cursor', parts: sharedSkills },
  { name: 'copilot', title: 'Copilot', programs: ['copilot'], home: '.copilot', parts: sharedSkills },
  {
    name: 'kiro',
    title: 'Kiro',
    programs: ['kiro', 'kiro-cli'],
    home: '.kiro',
    parts: ({ root }) => skills(join(root, '.kiro/skills')),
  },
  {
    name: 'antigravity',
    title: 'Antigravity',
    programs: ['antigravity', 'agy'],
    home: '.gemini/antigravity',
    parts: (scope) => (scope.global ? skills(join(scope.root, '.gemini/config/skills')) : sharedSkills(scope)),
  },
];

export function isFound({ programs, home }: Client): boolean {
  return programs.some((program) => findProgram(program)) || statIfPresent(join(homedir(), home)) !== undefined;
}
