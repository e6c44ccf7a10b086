import { join } from 'node:path';
import { expect, test } from 'vitest';
import { makeLoop } from '../support/loop.ts';
import { makeRepo, until, writeFiles } from '../support/repo.ts';
import { connect, connectedLoop } from './support.ts';

test('starts where there is no loop, describes every tool, and finds a loop that is made later', async () => {
  const repo = makeRepo({ 'package.json': '{"scripts": {"test": "node --test"}}' });
  const { client, refused, data } = await connect(repo);

  const { tools } = await client.listTools();
  expect(tools).toHaveLength(17);
  for (const { name, description, inputSchema } of tools) {
    expect(description, name).toMatch(/\.$/);
    expect(inputSchema.properties, name).toHaveProperty('project');
    expect(inputSchema.required?.includes('project'), name).toBeFalsy();
  }
  expect(await refused('next')).toContain('goal-loop scaffold');
  expect((await data('scan')).commands.tests).toBe('npm test');

  for (const name of ['a', 'b']) await repo.cli('scaffold', '--project', name, '--goal', 'Do it');
  expect(await data('status')).toMatchObject([{ project: 'a' }, { project: 'b' }]);
  expect(await data('status', { project: 'b' })).toMatchObject({ project: 'b', state: 'idle' });
  expect(await refused('next')).toContain('a, b');
  expect(await refused('status', { projet: 'b' })).toContain('projet');
});

test('prints only the protocol, outlives a line that is not JSON, and ends with its input', async () => {
  const params = { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'test', version: '1' } };
  const hello = JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'initialize', params });
  const { stdout, code } = await makeRepo().start(['mcp'], { input: `not json\n${hello}\n` }).result;
  expect(JSON.parse(stdout).result.serverInfo.name).toBe('goal-loop');
  expect(code).toBe(0);
});

test('answers a call in revision 2026-07-28, which has no handshake', async () => {
  const _meta = {
    'io.modelcontextprotocol/protocolVersion': '2026-07-28',
    'io.modelcontextprotocol/clientInfo': { name: 'test', version: '1' },
    'io.modelcontextprotocol/clientCapabilities': {},
  };
  const { child, seen } = (await makeLoop({}, ['--dod', 'test -f done'])).start(['mcp']);
  const call = { jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name: 'status', arguments: {}, _meta } };
  child.stdin.write(`${JSON.stringify(call)}\n`);
  await until(() => seen.stdout.endsWith('\n'));
  const { result } = JSON.parse(seen.stdout);
  expect([result.resultType, JSON.parse(result.content[0].text).project]).toEqual(['complete', 'x']);
});

test("started outside the project, works in the client's root", async () => {
  const loop = await makeLoop({}, ['--dod', 'test -f done']);
  const { data } = await connect(loop, { cwd: loop.home, root: loop.dir });
  expect((await data('status')).project).toBe('x');
});

test('carries a loop to its goal through select, verify, rollback and done', async () => {
  const loop = await connectedLoop();
  expect(await loop.refused('done')).toContain('No cycle is open');
  expect(await loop.ok('next')).toContain('cycle 1');
  await loop.ok('select', { paths: ['done'] });

  loop.write({ 'a.txt': 'stray\n' });
  expect(await loop.ok('verify')).toContain('outside the selection');
  expect(await loop.ok('rollback')).toContain('refs/goal-loop/x/1');
  expect(loop.read('a.txt')).toBe('a\n');

  loop.write({ done: '' });
  expect(await loop.ok('done', { summary: 'Finish $(it)', next: '' })).toMatch(/Cycle 1: kept[\s\S]*ended \(dod\)/);
  expect(loop.git('log', '-1', '--format=%s')).toBe('Finish $(it)');
});

test('a call that the client gave up on loses no verdict and judges no second cycle', async () => {
  const slow = 'if test -f ../slow; then touch ../began; until test -f ../go; do sleep 0.05; done; fi';
  const loop = await connectedLoop(['--verify', slow]);
  await loop.ok('next');
  loop.write({ 'a.txt': 'b\n' });
  writeFiles(loop.outside, { slow: '' });

  const impatience = new AbortController();
  const first = loop.client.callTool({ name: 'done', arguments: {} }, undefined, { signal: impatience.signal });
  await until(() => loop.has(join(loop.outside, 'began')));
  impatience.abort();
  await expect(first).rejects.toThrow();
  await loop.client.ping();
  writeFiles(loop.outside, { go: '' });
  await until(async () => (await loop.data('status')).working[0]?.cycle === 2);

  expect(await loop.ok('done')).toContain('Cycle 1: kept');
  expect(await loop.cycles()).toHaveLength(1);
});

test('the board takes cards and notes, and refuses what is the person’s even with no chat driving', async () => {
  const loop = await connectedLoop();
  await loop.cli('board', 'create', 'Theirs', '--status', 'review');
  const card = await loop.data('board_create', { title: 'Mine\nreally', verify: 'test -f mine', priority: 'high' });
  expect(card).toMatchObject({ id: 2, title: 'Mine really', status: 'todo', tags: ['by:agent'] });

  for (const status of ['done', 'archived', 'review']) {
    expect(await loop.refused('board_edit', { id: 2, status })).toContain('for the person');
    expect(await loop.refused('board_create', { title: 'More', status })).toContain('for the person');
  }
  expect(await loop.refused('board_edit', { id: 1, status: 'todo' })).toContain('for the person');
  expect(await loop.refused('board_edit', { id: 2, priority: 'urgent' })).toContain('critical');
  expect(await loop.refused('board_show', { id: 9 })).toContain('no card #9');

  await loop.ok('board_edit', { id: 2, status: 'backlog', note: '```verify\ntrue\n```' });
  expect((await loop.data('board_show', { id: 2 })).body).toBe(
    '```verify\ntest -f mine\n```\n\n> ```verify true ```\n',
  );
  expect((await loop.data('board_list')).cards).toMatchObject([{ status: 'review' }, { status: 'backlog' }]);
});
