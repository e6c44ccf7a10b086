import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { takeTurn } from '../agents/take-turn.ts';
import { makeLoop } from '../support/loop.ts';
import { BIN, makeRepo, PROJECT_ROOT, writeFiles } from '../support/repo.ts';
import { useClient } from './support/clients.ts';
import { CLIENTS, installClient } from './support/install.ts';

const SERVER = { command: process.execPath, args: [BIN, 'mcp'] };

/** How each CLI is told of the server, and allowed to call it with nobody there to ask. */
const WITH_SERVER = {
  claude: {
    args: ['--mcp-config', JSON.stringify({ mcpServers: { 'goal-loop': SERVER } })],
    settings: { permissions: { allow: ['mcp__goal-loop'] } },
  },
  // Codex gives a server that is not required one second, and then starts the turn without its tools.
  codex: {
    settings: { mcp_servers: { 'goal-loop': { ...SERVER, required: true, default_tools_approval_mode: 'approve' } } },
  },
  gemini: { settings: { mcpServers: { 'goal-loop': { ...SERVER, trust: true } } } },
  opencode: { settings: { mcp: { 'goal-loop': { type: 'local', command: [SERVER.command, ...SERVER.args] } } } },
};

const call = (tool: string, input = {}) => ({ mcp: { server: 'goal-loop', tool, input } });

describe.each(CLIENTS)('the real %s', (name) => {
  beforeAll(() => installClient(name));

  test('drives a loop to its goal through the MCP tools, and is refused an early stop', async () => {
    const loop = await makeLoop({}, ['--dod', 'test -f done']);
    const { settings, args } = WITH_SERVER[name];
    const script = [
      call('monitor_start', { message: 'Keep at it', max_cycles: 5 }),
      call('autonudge_stop', { reason: 'DoD met' }),
      call('board_create', { title: 'Found on the way', status: 'backlog' }),
      { shell: 'touch done' },
      call('done', { summary: 'Make it so' }),
      { text: 'Finished.' },
    ];
    const model = await useClient(loop, name, script, settings);

    const turn = await takeTurn(loop, { name, args });

    expect(turn.failure, turn.log).toBeUndefined();
    const [brief, refusal, , , ending] = model.requests.at(-1).toolResults;
    expect(brief).toContain('cycle 1');
    expect(refusal).toMatch(/not met[\s\S]*test -f done/);
    expect(ending).toContain('ended (dod)');
    expect(loop.git('log', '-1', '--format=%s')).toBe('Make it so');
    expect(await loop.cards()).toContainEqual(expect.objectContaining({ title: 'Found on the way' }));
  });

  test("passes doctor's smoke test", async () => {
    const repo = makeRepo();
    await useClient(repo, name, ({ prompt, toolResults }) =>
      toolResults.length > 0 ? { text: 'ok' } : { shell: prompt.match(/`(echo ok .*?)`/)[1] },
    );
    const { code, output } = await repo.cli('doctor', '--smoke', '--agent', name);
    expect(output).toContain(`${name} answered a real call and ran a command`);
    expect(code).toBe(0);
  });
});

test("doctor's smoke test names the fix for a CLI that is not signed in", async () => {
  const repo = makeRepo();
  await useClient(repo, 'claude', [{ text: 'ok' }]);
  const flags = ['doctor', '--smoke', '--agent', 'claude'];
  const { code, stdout } = await repo.start(flags, { env: { ANTHROPIC_API_KEY: undefined } }).result;
  expect(stdout).toMatch(/✗ agent .*\n +fix: .*claude/);
  expect(code).toBe(1);
});

test('the demo runs with the real claude', async () => {
  const repo = makeRepo({}, { git: false });
  // The model hands the brief to the demo's own script, which knows each step.
  const script = join(PROJECT_ROOT, 'templates/demo/agent.mjs');
  await useClient(repo, 'claude', ({ prompt, toolResults }) => {
    if (prompt.includes('{"findings"')) return { text: '{"findings": []}' };
    if (toolResults.length > 0) return { text: toolResults[0] };
    writeFiles(repo.outside, { brief: prompt });
    return { shell: `node '${script}' < '${repo.outside}/brief'` };
  });
  const { code, output } = await repo.cli('demo', '--agent', 'claude');
  expect(output).toMatch(/your own claude[\s\S]*rejected[\s\S]*Goal met[\s\S]*Where to look/);
  expect(code).toBe(0);
});
