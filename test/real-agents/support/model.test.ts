import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { takeTurn } from '../../agents/take-turn.ts';
import { makeRepo, PROJECT_ROOT } from '../../support/repo.ts';
import { useClient } from './clients.ts';
import { CLIENTS, installClient } from './install.ts';

const server = { command: process.execPath, args: [join(PROJECT_ROOT, 'test/real-agents/support/shout-server.mjs')] };
const SETTINGS = {
  codex: { mcp_servers: { 'my-tools': { ...server, required: true, default_tools_approval_mode: 'approve' } } },
  gemini: { mcpServers: { 'my-tools': { ...server, trust: true } } },
  opencode: { mcp: { 'my-tools': { type: 'local', command: [server.command, ...server.args] } } },
};
const ARGS = {
  claude: ['--mcp-config', JSON.stringify({ mcpServers: { 'my-tools': server } }), '--allowedTools', 'mcp__my-tools'],
};

describe.each(CLIENTS)('the scripted model with the real %s', (name) => {
  beforeAll(() => installClient(name));

  test('reacts to the prompt, calls an MCP tool and sees its result', async () => {
    const repo = makeRepo();
    const script = ({ prompt, toolResults }) =>
      toolResults.length === 0
        ? { mcp: { server: 'my-tools', tool: 'shout', input: { word: /Shout (\w+)/.exec(prompt)[1] } } }
        : { text: toolResults[0] };
    await useClient(repo, name, script, SETTINGS[name]);
    const turn = await takeTurn(repo, { name, args: ARGS[name] }, { brief: 'Shout hello.' });
    expect(turn.reply, turn.log).toContain('HELLO');
  });
});
