import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { continueLoop } from '../../src/app/steer.ts';
import { openLoop } from '../../src/loop/loop.ts';
import { makeLoop } from '../support/loop.ts';
import { until } from '../support/repo.ts';
import { useClient } from './support/clients.ts';
import { CLIENTS, installClient } from './support/install.ts';

const QUESTION = 'What is two and two?';
const SLOW = { timeout: 600_000 };

const HEADLESS = {
  claude: (again) => [
    '-p',
    '--permission-mode',
    'acceptEdits',
    ...(again ? ['--continue'] : []),
    '--allowedTools',
    'Bash',
  ],
  // A person trusts the hooks once in the terminal UI; the flag stands in for that.
  codex: (again) => [
    ...['exec', '--sandbox', 'workspace-write', '-c', 'approval_policy="never"', '--dangerously-bypass-hook-trust'],
    ...(again ? ['resume', '--last', '-'] : []),
  ],
  gemini: (again) => ['--approval-mode', 'yolo', ...(again ? ['--resume', 'latest'] : [])],
};

/** A chat whose `say` resolves once the agent has been let stop. */
function headlessChat(loop, name) {
  let turns = 0;
  const env = { ...loop.env, GEMINI_CLI_TRUST_WORKSPACE: 'true' };
  return (text) =>
    new Promise((resolve, reject) => {
      const child = execFile(
        join(loop.bin, name),
        HEADLESS[name](turns++ > 0),
        { cwd: loop.dir, env },
        (error, stdout) => (error ? reject(error) : resolve(stdout)),
      );
      child.stdin.end(text);
      onTestFinished(() => void child.kill());
    });
}

/** `opencode run` exits at the first end of turn, so its chats are held with its server. Each stop shows a toast. */
async function opencodeChats(loop) {
  const server = spawn(join(loop.bin, 'opencode'), ['serve', '--hostname', '127.0.0.1', '--port', '0'], {
    cwd: loop.dir,
    env: loop.env,
  });
  const closed = once(server, 'exit');
  onTestFinished(async () => {
    server.kill('SIGKILL');
    await closed;
  });
  let [printed, events] = ['', ''];
  server.stdout.on('data', (text) => (printed += text));
  const [url] = await until(() => /http:\/\/127\.0\.0\.1:\d+(?=\s)/.exec(printed));
  const post = async (path, body) =>
    (
      await fetch(url + path, {
        method: 'POST',
        headers: { 'content-type': 'application/json' },
        body: JSON.stringify(body),
      })
    ).json();
  await post('/session', {});
  const stream = (await fetch(`${url}/event`)).body.pipeThrough(new TextDecoderStream());
  const write = (text) => {
    events += text;
  };
  stream.pipeTo(new WritableStream({ write })).catch(() => {});
  return () => {
    const session = post('/session', {});
    let turns = 0;
    return async (text) => {
      const from = events.length;
      await post(`/session/${(await session).id}/message`, { parts: [{ type: 'text', text }] });
      if (turns++ > 0 || text !== QUESTION)
        await until(() => events.includes('tui.toast.show', from), 'a toast', SLOW.timeout);
    };
  };
}

/**
 * goal-loop is not on the client's PATH. The model runs `next` when told to, makes one step for each brief, and then
 * ends its turn. `during(cycle)` may give more commands to run first.
 */
async function setUp(
  name,
  last,
  { during = async (_cycle, _program) => [], install = [], settings = {}, env = {} } = {},
) {
  const loop = await makeLoop({ 'README.md': 'Steps\n' }, ['--dod', `test -f step-${last}`]);
  const nudge = (await loop.cli('nudge')).stdout;
  const program = /run `(.+)` in its place/.exec(nudge)[1];
  const next = { shell: `${program} next --project x` };
  const queue = [next];
  let cycle = 0;
  const script = async ({ messages }) => {
    const all = messages.map(({ text }) => text).join('\n');
    const asked = messages
      .slice(messages.findLastIndex(({ role }) => role === 'assistant') + 1)
      .map(({ text }) => text)
      .join('\n');
    if (asked.includes(QUESTION)) return { text: 'Four.' };
    if (asked.includes('Go on, please')) return next;
    if (/Process running with session ID/.test(asked))
      return {
        tool: 'write_stdin',
        input: { session_id: Number(/session ID (\d+)/.exec(asked)[1]), chars: '', yield_time_ms: 30_000 },
      };
    const newest = Math.max(0, ...[...all.matchAll(/# goal-loop: x, cycle (\d+)/g)].map(([, n]) => Number(n)));
    if (newest > cycle) {
      cycle = newest;
      const more = await during(cycle, program);
      queue.push(...(more.length > 0 ? more : [{ shell: `echo ${cycle} > step-${cycle}` }]));
    }
    return queue.shift() ?? { text: `I made step ${cycle}, and I am finished.` };
  };
  const trusted = name === 'codex' ? { projects: { [loop.dir]: { trust_level: 'trusted' } } } : {};
  const model = await useClient(loop, name, script, { ...trusted, ...settings });
  Object.assign(loop.env, env);
  if (install) expect((await loop.cli('install', '--agent', name, ...install)).code).toBe(0);
  const newChat = name === 'opencode' ? await opencodeChats(loop) : () => headlessChat(loop, name);
  const heard = () => model.requests.flatMap(({ messages }) => messages.map(({ text }) => text)).join('\n');
  return { loop, nudge, model, newChat, heard };
}

describe.each(CLIENTS)('a chat with the real %s', (name) => {
  beforeAll(() => installClient(name));

  test('is re-armed for 12 cycles to a met goal, is refused a push, and leaves a second chat free', SLOW, async () => {
    let cyclesAfterSecondChat: number;
    const { loop, nudge, model, newChat, heard } = await setUp(name, 12, {
      async during(cycle) {
        if (cycle === 2) return [{ shell: 'touch pushed; git push' }, { shell: 'echo 2 > step-2' }];
        if (cycle !== 3) return [];
        await newChat()(QUESTION);
        cyclesAfterSecondChat = (await loop.status()).cycles;
        return [];
      },
    });

    await newChat()(nudge);

    expect(await loop.status()).toMatchObject({ state: 'stopped', reason: 'dod', cycles: 12 });
    expect(loop.git('rev-list', '--count', 'main..goal-loop/x')).toBe('12');
    expect(
      loop
        .git('diff', '--name-only', 'main')
        .split('\n')
        .filter((file) => !file.startsWith('step-')),
    ).toEqual([]);
    expect(loop.git('status', '--porcelain')).toBe('');
    expect(heard()).toContain('never push while the loop runs');
    expect(cyclesAfterSecondChat).toBe(2);
    expect(model.requests.filter(({ prompt }) => prompt.includes(QUESTION))).toHaveLength(1);
    expect(JSON.stringify(model.requests.at(-1).body)).toMatch(/goal.loop_+next|mcp__goal.loop/);
  });

  test(
    "with a global install is suspended by the person's message, goes on at their word, and is ended by STOP",
    SLOW,
    async () => {
      const { loop, nudge, model, newChat } = await setUp(name, 9, {
        install: ['--global'],
        async during(cycle) {
          if (cycle === 1) await loop.cli('pause');
          if (cycle === 3) loop.write({ STOP: '' });
          return [];
        },
      });
      const say = newChat();
      await say(nudge);
      await continueLoop(openLoop({ cwd: loop.dir }), 'dashboard');

      await say(QUESTION);
      expect(await loop.status()).toMatchObject({ state: 'paused', cycles: 1 });
      expect(JSON.stringify(model.requests.at(-1).body)).toContain('the loop is suspended');

      await say('Go on, please');
      expect(await loop.status()).toMatchObject({ state: 'stopped', reason: 'sentinel' });
      expect((await loop.cycles()).map(({ outcome }) => outcome)).toEqual(['kept', 'kept', 'interrupted']);
    },
  );
});

describe("in Codex's sandbox", () => {
  beforeAll(() => installClient('codex'));

  test('a done that follows the edit in one command judges that edit', SLOW, async () => {
    const { loop, nudge, newChat, heard } = await setUp('codex', 2, {
      during: async (cycle, program) => [
        {
          shell: `touch .git/probe; echo ${cycle} > step-${cycle} && ${program} verify && ${program} done --summary "Make step ${cycle}"`,
        },
      ],
    });
    await newChat()(nudge);
    expect(loop.has('.git/probe')).toBe(false);
    expect(loop.git('log', '--format=%s', 'main..')).toBe('Make step 2\nMake step 1');
    expect(heard()).toContain('The gate would keep this step');
    expect(heard()).toContain('The loop has ended (dod)');
  });

  test('next says how to go on where no hook is installed', SLOW, async () => {
    const { loop, nudge, newChat, heard } = await setUp('codex', 1, { install: null });
    await newChat()(nudge);
    expect(heard()).toContain('goal-loop install --agent codex');
    expect(await loop.status()).toMatchObject({ state: 'idle' });
  });
});

describe.each(['claude', 'codex', 'opencode'] as const)('a compaction in the real %s', (name) => {
  beforeAll(() => installClient(name));

  test('brings the brief back', SLOW, async () => {
    const limit = { context: 200_000, output: 8000 };
    const { loop, nudge, model, newChat } = await setUp(name, 1, {
      settings: name === 'codex' ? { model_auto_compact_token_limit: 100_000 } : {},
      env: { OPENCODE_CONFIG_CONTENT: JSON.stringify({ provider: { scripted: { models: { scripted: { limit } } } } }) },
      during: async () => [{ shell: 'echo 1 > step-1', inputTokens: 990_000 }],
    });
    await newChat()(nudge);
    expect(
      model.requests.some(({ body }) => JSON.stringify(body).includes('This is the brief of the open cycle')),
    ).toBe(true);
    expect(await loop.status()).toMatchObject({ reason: 'dod', cycles: 1 });
  });
});
