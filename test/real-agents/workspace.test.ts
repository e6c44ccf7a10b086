import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { makeLoop } from '../support/loop.ts';
import { writeFiles } from '../support/repo.ts';
import { useClient } from './support/clients.ts';
import { installClient } from './support/install.ts';

const SERVER = { command: process.execPath, args: [join(import.meta.dirname, 'support/shout-server.mjs')] };
const FINISH = [{ shell: 'echo "$FLAVOUR" > done' }, { text: 'Done.' }];

/** A loop whose checkout has these files, which git ignores. */
async function loopWith(ignored, tracked = {}) {
  const files = { ...tracked, '.gitignore': Object.keys(ignored).join('\n') };
  const loop = await makeLoop(files, ['--dod', 'test -f done'], { name: 'my app.v2' });
  loop.write(ignored);
  return loop;
}

/** Runs the loop to its goal in a private copy. Returns all that the model was first sent. */
async function sentIn(loop, model, ...flags) {
  const { code, output } = await loop.cli('run', '--max-cycles', '1', ...flags);
  expect([code, loop.has('done')], output).toEqual([0, false]);
  return JSON.stringify(model.requests[0].body);
}

describe('the real claude', () => {
  beforeAll(() => installClient('claude'));

  test.each([true, false])("has the checkout's local settings, notes and servers (trusted: %s)", async (trusted) => {
    const loop = await loopWith(
      {
        '.claude/settings.local.json': JSON.stringify({ env: { FLAVOUR: 'mint' } }),
        'CLAUDE.local.md': 'Indent with seven spaces.\n',
        '.mcp.json': JSON.stringify({ mcpServers: { shared: SERVER, declined: SERVER } }),
      },
      { '.claude/settings.json': JSON.stringify({ permissions: { additionalDirectories: ['../notes'] } }) },
    );
    const project = {
      hasTrustDialogAccepted: trusted,
      mcpServers: { local: SERVER },
      disabledMcpServers: ['off'],
      disabledMcpjsonServers: ['declined'],
    };
    const state = { mcpServers: { off: SERVER }, projects: { [loop.dir]: project } };
    writeFiles(loop.outside, { 'home/.claude.json': JSON.stringify(state), 'notes/old': '' });
    const model = await useClient(loop, 'claude', [{ write: loop.path('../notes/new'), content: 'x' }, ...FINISH]);

    const sent = await sentIn(loop, model);

    expect(sent).toContain('seven spaces');
    expect(sent.match(/(?<=mcp__)\w+(?=__shout)/g).sort()).toEqual(['local', 'shared']);
    expect([loop.git('show', 'goal-loop/x:done'), loop.has('../notes/new')]).toEqual(['mint', trusted]);
    expect(JSON.parse(loop.read('../home/.claude.json')).projects).toEqual(state.projects);
  });
});

describe('the real codex', () => {
  beforeAll(() => installClient('codex'));

  test.each([true, false])("reads the project's settings if the checkout is trusted (%s)", async (trusted) => {
    const loop = await loopWith({ '.codex/config.toml': 'developer_instructions = "Indent with seven spaces."\n' });
    const projects = { [trusted ? loop.dir : loop.home]: { trust_level: 'trusted' } };
    const model = await useClient(loop, 'codex', FINISH, { projects });
    const settings = loop.read('../home/.codex/config.toml');
    expect((await sentIn(loop, model)).includes('seven spaces')).toBe(trusted);
    expect(loop.read('../home/.codex/config.toml')).toBe(settings);
  });
});

describe('the real gemini', () => {
  beforeAll(() => installClient('gemini'));

  test.each([
    ['TRUST_FOLDER', true, []],
    ['TRUST_FOLDER', true, ['--acp', 'gemini --acp']],
    ['DO_NOT_TRUST', false, []],
  ])("with %s for the checkout, reads the project's settings: %s %j", async (rule, reads, flags) => {
    const loop = await loopWith({ '.gemini/settings.json': JSON.stringify({ mcpServers: { local: SERVER } }) });
    const model = await useClient(loop, 'gemini', FINISH);
    const rules = JSON.stringify({ [loop.dir]: rule });
    writeFiles(loop.home, { '.gemini/trustedFolders.json': rules });
    expect((await sentIn(loop, model, ...flags)).includes('local_shout')).toBe(reads);
    expect(loop.read('../home/.gemini/trustedFolders.json')).toBe(rules);
  });
});

describe('the real opencode', () => {
  beforeAll(() => installClient('opencode'));

  test("reads the project's settings", async () => {
    const loop = await loopWith({
      'opencode.json': JSON.stringify({ instructions: ['style.md'] }),
      'style.md': 'Indent with seven spaces.\n',
    });
    expect(await sentIn(loop, await useClient(loop, 'opencode', FINISH))).toContain('seven spaces');
  });
});
