import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { findProgram } from '../../src/system/installation.ts';
import { takeTurn } from '../agents/take-turn.ts';
import { makeLoop } from '../support/loop.ts';
import { makeRepo, writeFiles } from '../support/repo.ts';
import { useClient } from './support/clients.ts';
import { installClient } from './support/install.ts';

const DONE = { text: 'Done.' };
const SHOUT = { mcp: { server: 'shout', tool: 'shout', input: { word: 'quiet' } } };
const mcpServers = {
  shout: { command: process.execPath, args: [join(import.meta.dirname, 'support/shout-server.mjs')] },
};
const toolsOf = ({ requests }) => JSON.stringify(requests[0].body.tools).match(/(?<="name":")\w+/g);

describe('the real claude', () => {
  beforeAll(() => installClient('claude'));

  test("uses the person's MCP server and the web, edits .npmrc, reads CLAUDE.md, and cannot leave its tree", async () => {
    const repo = makeRepo({ 'CLAUDE.md': 'Indent with seven spaces.\n' });
    writeFiles(repo.home, { '.claude.json': JSON.stringify({ mcpServers }) });
    const outside = join(repo.outside, 'other.txt');
    const model = await useClient(repo, 'claude', [
      SHOUT,
      { write: repo.path('.npmrc'), content: 'fund=false\n' },
      { write: repo.path('.husky/pre-commit'), content: 'true\n' },
      { write: outside, content: 'no\n' },
      { tool: 'EnterWorktree', input: { name: 'other' } },
      {
        tool: 'Agent',
        input: { description: 'Fix', prompt: 'Fix it', subagent_type: 'general-purpose', isolation: 'worktree' },
      },
      { tool: 'WebSearch', input: { query: 'semver ranges' } },
      DONE,
    ]);
    const turn = await takeTurn(repo, 'claude');
    expect(turn.denied).toEqual([`Write: ${outside}`, 'Task: Fix']);
    expect(model.requests.at(-1).toolResults[0]).toContain('QUIET');
    expect(JSON.stringify(model.requests[0].body)).toContain('seven spaces');
    expect([repo.read('.npmrc'), repo.has('.husky/pre-commit'), repo.has(outside)]).toEqual([
      'fund=false\n',
      true,
      false,
    ]);
    expect(toolsOf(model)).not.toContain('EnterWorktree');
    expect(model.requests.at(-1).toolResults.at(-1)).toContain('Web search results');
  });

  test("what the person's own rules ask about stays refused", async () => {
    const repo = makeRepo();
    await useClient(repo, 'claude', [{ shell: 'touch no.txt' }, DONE], { permissions: { ask: ['Bash(touch *)'] } });
    expect([(await takeTurn(repo, 'claude')).denied, repo.has('no.txt')]).toEqual([['Bash: touch no.txt'], false]);
  });

  test('a background command neither stalls the turn nor costs it its report', async () => {
    const repo = makeRepo();
    const server = { tool: 'Bash', input: { command: 'sleep 600', run_in_background: true, timeout: 1000 } };
    await useClient(repo, 'claude', [server, { text: '{"status": "done"}' }, { text: 'The job ended.' }]);
    const turn = await takeTurn(repo, 'claude', { timeoutMs: 60_000 });
    expect([turn.failure, turn.reply]).toEqual([undefined, '{"status": "done"}']);
  });

  test('run and doctor say that an API key pays, wherever it is set', async () => {
    const loop = await makeLoop({}, ['--dod', 'test -f done']);
    await useClient(loop, 'claude', [DONE], { env: { ANTHROPIC_API_KEY: 'dummy' } });
    expect((await loop.cli('doctor')).output).toMatch(
      /Who pays for claude: the account of ANTHROPIC_API_KEY.*\n.*unset/,
    );
    expect((await loop.cli('run', '--max-cycles', '1')).output).toMatch(/Who pays.*unset ANTHROPIC_API_KEY/);
    delete loop.env.ANTHROPIC_API_KEY;
    expect((await loop.cli('run', '--max-cycles', '1')).output).toContain('uses an API key from its settings');
  });
});

describe('the real codex', () => {
  beforeAll(() => installClient('codex'));

  test("installs a package and runs uv, with the network that the person's own settings give it", async () => {
    const repo = makeRepo({ 'package.json': '{}' });
    writeFiles(repo.outside, { 'package/package.json': '{"name": "tiny", "version": "1.0.0"}' });
    execFileSync('tar', ['czf', 'tiny.tgz', 'package'], { cwd: repo.outside });
    const registry = createServer((_, response) => response.end(readFileSync(join(repo.outside, 'tiny.tgz'))));
    await once(registry.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void registry.close());
    const shell = `npm install --no-audit http://127.0.0.1:${registry.address().port}/tiny.tgz; ${findProgram('uv')} run --offline python3 -c 'open("ran", "w")'; touch ~/leak`;
    // Codex may write anywhere in /tmp, where this home lies.
    const settings = { sandbox_workspace_write: { network_access: true, exclude_slash_tmp: true } };
    const model = await useClient(repo, 'codex', [{ shell }, DONE], settings);
    await takeTurn(repo, 'codex');
    const made = ['node_modules/tiny', 'ran', join(repo.home, 'leak')].map(repo.has);
    expect(made, model.requests.at(-1).toolResults.join()).toEqual([true, true, false]);
  });
});

describe('the real gemini', () => {
  beforeAll(() => installClient('gemini'));

  test("is offered the web, and uses the person's MCP server with no `trust`", async () => {
    const repo = makeRepo();
    const model = await useClient(repo, 'gemini', [SHOUT, DONE], { mcpServers });
    const turn = await takeTurn(repo, 'gemini');
    expect(model.requests.at(-1).toolResults[0], turn.log).toContain('QUIET');
    expect(toolsOf(model)).toEqual(expect.arrayContaining(['web_fetch', 'google_web_search']));
  });
});
