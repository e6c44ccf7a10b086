import { execFileSync } from 'node:child_process';
import { chmodSync, lstatSync, readdirSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { parse } from 'jsonc-parser';
import { parse as parseToml } from 'smol-toml';
import { expect, onTestFinished, test, vi } from 'vitest';
import { installedState } from '../../src/chat/install/state.ts';
import { makeLoop } from '../support/loop.ts';
import { makeRepo, writeFiles } from '../support/repo.ts';

const ALL = ['--agent', 'claude,codex,gemini,opencode', 'cursor', '--agent', 'copilot', 'kiro', 'antigravity'];
const listing = (dir) =>
  readdirSync(dir, { recursive: true, encoding: 'utf8' })
    .filter((path) => !path.startsWith('.git/'))
    .sort();

const SETTINGS = {
  '.claude/settings.local.json': '{\n    "permissions": { "allow": ["Bash(ls)"] },\n    "hooks": {}\n}',
  '.gemini/settings.json':
    '\uFEFF// Ours\r\n{\r\n\t"hooks": {\r\n\t\t"AfterAgent": [{ "hooks": [{ "type": "command", "command": "ding" }] }] // rings\r\n\t},\r\n\t/* last */\r\n}\r\n',
  '.codex/config.toml': '# Ours\nmodel = "o"\n\n[mcp_servers.db]\ncommand = "db" # keep\n',
  '.mcp.json': '{"mcpServers":{"db":{"command":"db"}}}\n',
};

test("install leaves a clean tree with none of this machine's paths, and uninstall leaves no trace", async () => {
  const repo = makeRepo({ 'a.txt': 'a' });
  const [before, excludes] = [
    listing(repo.outside).filter((path) => !path.includes('.git/')),
    repo.read('.git/info/exclude'),
  ];
  const { files, trust } = await repo.json('install', ...ALL);
  expect(trust.join()).toContain('/hooks');
  for (const folder of ['.claude', '.agents', '.kiro'])
    expect(repo.read(`${folder}/skills/goal-loop/SKILL.md`)).toContain('name: goal-loop');
  for (const { path } of files)
    for (const local of [repo.outside, process.execPath, 'dist/']) expect(repo.read(path)).not.toContain(local);
  expect(repo.git('status', '--porcelain')).toBe('');
  expect((await repo.json('install', ...ALL)).files.filter(({ action }) => action !== 'unchanged')).toEqual([]);

  await repo.cli('uninstall');
  expect(listing(repo.outside).filter((path) => !path.includes('.git/'))).toEqual(before);
  expect([repo.read('.git/info/exclude'), repo.has('.git/goal-loop')]).toEqual([excludes, false]);
});

test('settings keep every key and comment, and come back byte for byte', async () => {
  const repo = makeRepo(SETTINGS);
  await repo.cli('install', ...ALL);
  const gemini = repo.read('.gemini/settings.json');
  expect(gemini).toMatch(/^\uFEFF\/\/ Ours.*\/\/ rings.*\/\* last \*\//s);
  expect(gemini).not.toMatch(/[^\r]\n/);
  expect(parse(gemini).hooks.AfterAgent.map(({ hooks }) => hooks[0].command)).toEqual([
    'ding',
    expect.stringContaining('hook stop'),
  ]);
  expect(Object.keys(JSON.parse(repo.read('.mcp.json')).mcpServers)).toEqual(['db', 'goal-loop']);
  expect(Object.keys(parseToml(repo.read('.codex/config.toml')).mcp_servers)).toEqual(['db', 'goal-loop']);

  await repo.cli('uninstall');
  for (const [path, text] of Object.entries(SETTINGS)) expect(repo.read(path)).toBe(text);
});

test("a tracked file that install changed does not stop the loop, nor join a step; the person's own change does stop it", async () => {
  const loop = await makeLoop(SETTINGS, ['--dod', 'test -f done']);
  expect((await loop.cli('install', ...ALL)).stdout).toContain('Git tracks');
  const run = await loop.run('touch done');
  expect(run.code, run.output).toBe(0);
  expect(loop.git('diff', '--name-only', 'main', 'goal-loop/x')).toBe('done');
  expect(loop.read('.mcp.json')).toContain('goal-loop');

  loop.write({ '.mcp.json': `${loop.read('.mcp.json')}\n` });
  expect((await loop.cli('next')).stderr).toContain('uncommitted changes in .mcp.json');
});

test("a client's later write to its local settings is no part of a step, and outlives uninstall", async () => {
  const loop = await makeLoop({ 'a.txt': 'a' }, ['--dod', 'test -f done']);
  await loop.cli('install', '--agent', 'claude');
  await loop.cli('next');
  expect((await loop.cli('install', '--agent', 'gemini')).stderr).toContain('goal-loop stop');
  const file = '.claude/settings.local.json';
  loop.write({ done: '', [file]: JSON.stringify({ ...JSON.parse(loop.read(file)), model: 'm' }, null, 2) });
  expect((await loop.json('done')).verdict.outcome).toBe('kept');
  await loop.cli('uninstall');
  expect(JSON.parse(loop.read(file))).toEqual({ model: 'm' });
});

test.each([
  ['.gemini/settings.json', '{\n  "a": 1\n  "b": 2\n}', /settings\.json:3: this is not valid JSON/],
  ['.gemini/settings.json', '{\n"hooks": []}', /settings\.json:2: hooks must be an object/],
  ['.codex/config.toml', 'a = 1\nb =\n', /config\.toml:2: /],
])('a broken %s is refused with its line, and nothing changes', async (path, text, message) => {
  const repo = makeRepo({ [path]: text });
  const before = listing(repo.dir);
  expect(await repo.cli('install', ...ALL)).toMatchObject({ code: 2, stderr: expect.stringMatching(message) });
  expect([listing(repo.dir), repo.read(path)]).toEqual([before, text]);
});

test('the installed line works off PATH and from a subfolder, and exits 0 when goal-loop fails', async () => {
  const loop = await makeLoop({ 'sub/a.txt': 'a' }, ['--dod', 'test -f done'], { name: "Jürgen's app (1)" });
  await loop.cli('install', '--agent', 'codex');
  const { hooks } = JSON.parse(loop.read('.codex/hooks.json'));
  const fire = (event, fields = {}) =>
    execFileSync('sh', ['-c', hooks[event][0].hooks[0].command], {
      cwd: loop.path('sub'),
      env: loop.env,
      input: JSON.stringify({ session_id: 'a', cwd: loop.path('sub'), ...fields }),
      encoding: 'utf8',
    });
  fire('PreToolUse', { tool_name: 'mcp__goal_loop__next', tool_input: {} });
  await loop.cli('next');
  expect(JSON.parse(fire('Stop')).decision).toBe('block');
  writeFiles(loop.bin, { 'goal-loop': '#!/bin/sh\ncat >/dev/null; exit 2\n' });
  expect(fire('Stop')).toBe('');
});

test('with no name it installs for the clients that it finds, and --global writes through links and keeps modes', async () => {
  const repo = makeRepo();
  expect(await repo.cli('install')).toMatchObject({ code: 2, stderr: expect.stringContaining('--agent') });
  expect((await repo.cli('install', '--agent', 'clod')).stderr).toContain('Choose from');
  writeFiles(repo.home, { '.claude/other': '', 'dotfiles/claude.json': '{}\n' });
  chmodSync(`${repo.home}/dotfiles/claude.json`, 0o600);
  symlinkSync('dotfiles/claude.json', `${repo.home}/.claude.json`);
  const before = listing(repo.home);

  expect((await repo.json('install', '--global')).clients).toEqual(['claude']);
  expect(repo.read('../home/dotfiles/claude.json')).toContain('goal-loop');
  expect(lstatSync(`${repo.home}/.claude.json`).isSymbolicLink()).toBe(true);
  expect(statSync(`${repo.home}/.claude.json`).mode & 0o777).toBe(0o600);
  expect(listing(repo.dir)).toEqual(['.git']);
  await repo.cli('uninstall', '--global');
  expect(listing(repo.home).filter((path) => !path.startsWith('.local'))).toEqual(before);
});

test('a skill that the person edited is left alone, and so are skills that another client still reads', async () => {
  const repo = makeRepo();
  await repo.cli('install', '--agent', 'codex', 'gemini');
  repo.write({ '.agents/skills/goal-run/SKILL.md': 'Mine' });
  expect((await repo.cli('install', '--agent', 'codex')).stdout).toContain('it is yours');
  await repo.cli('uninstall', '--agent', 'codex');
  expect([repo.has('.codex'), repo.has('.agents/skills/goal-loop/SKILL.md')]).toEqual([false, true]);
  await repo.cli('uninstall');
  expect(listing(repo.path('.agents/skills'))).toEqual(['goal-run', 'goal-run/SKILL.md']);
});

test('the installed state names what is there, and what is broken with its fix', async () => {
  const repo = makeRepo();
  for (const name of ['CLAUDE_CONFIG_DIR', 'CODEX_HOME', 'GEMINI_CLI_HOME', 'XDG_CONFIG_HOME']) vi.stubEnv(name, '');
  vi.stubEnv('HOME', repo.home);
  onTestFinished(() => void vi.unstubAllEnvs());
  await repo.cli('install', '--agent', 'claude', '--git-hooks');
  await repo.cli('install', '--agent', 'codex', '--global');
  const state = await installedState(repo.dir);
  expect(state).toMatchObject({ gitHooks: true, problems: [] });
  expect(state.clients.slice(0, 3).map(({ hooks }) => hooks)).toEqual(['project', 'global', 'missing']);

  rmSync(repo.path('.mcp.json'));
  expect((await installedState(repo.dir)).problems).toEqual([
    { problem: expect.stringContaining('.mcp.json'), fix: 'goal-loop install --agent claude' },
  ]);
});
