import { expect, test } from 'vitest';
import { brokenRule, personsCommand, readToolUse } from '../../src/chat/hooks/tool-use.ts';
import { openLoop } from '../../src/loop/loop.ts';
import { makeArmed, makeChats } from './chat.ts';

const LINES = {
  push: [
    'git push',
    'git add -A && git commit -m "x; y"\ngit push origin main',
    'FOO=1 env git -C . -c a=b push --force',
    '(cd sub; /usr/bin/git push) 2>&1 | tail',
    `bash -lc 'git push'`,
    'echo $(git push)',
    'echo `git push`',
    'cat <(git push)',
    'if true; then git push; fi',
    "cat <<'END' > notes\nit's here\nEND\ngit push",
  ],
  'stop-file': [
    'touch STOP',
    ': >./STOP',
    '> STOP',
    'date 2>&1 >| STOP',
    'echo done | tee .goal-loop/x/STOP',
    'cd sub && cp a ../STOP',
    'touch "$PWD/STOP"',
  ],
  revise: ['goal-loop revise', 'npx -y goal-loop@latest revise'],
  'review approve': ['node /opt/goal-loop/dist/goal-loop.js review --project x approve --all'],
  stop: ['timeout 5 goal-loop stop'],
  none: [
    'git stash push',
    'git commit -m "git push comes later"',
    'grep -r "git push" docs # git push',
    "cat > deploy.sh <<'END'\ngit push\ntouch STOP\nEND",
    'echo touch STOP; ls STOP; touch test/fixtures/STOP',
    'goal-loop review show 1; goal-loop revise --help',
    'goal-loop done --summary "stop; git push"',
    'echo "unclosed',
  ],
};

test('a shell line is refused for what it does, not for the words in it', async () => {
  const { dir } = await makeChats();
  const loop = openLoop({ cwd: dir });
  for (const [expected, lines] of Object.entries(LINES)) {
    for (const command of lines) {
      const use = readToolUse({ cwd: dir, tool_name: 'Bash', tool_input: { command } });
      expect(brokenRule(use, loop) ?? personsCommand(use, false) ?? 'none', command).toBe(expected);
    }
  }
});

test("the bound chat is refused a push and STOP by any client's tool", async () => {
  const { a, path } = await makeArmed();
  expect(await a.denial('Bash', { command: 'git push' })).toContain('never push');
  expect(await a.denial('Write', { file_path: path('STOP') })).toContain('STOP');
  expect(await a.denial('write', { filePath: 'STOP' })).toContain('STOP');
  expect(await a.denial('apply_patch', { command: '*** Begin Patch\n*** Add File: STOP\n+\n*** End Patch' })).toContain(
    'STOP',
  );
  expect(await a.denial('Bash', { command: 'npm test' })).toBeUndefined();
  expect(await a.denial('Bash', null)).toBeUndefined();
});

test('under run a push is refused too, and next binds nothing', async () => {
  const { chat, anchor, has } = await makeChats();
  const env = { GOAL_LOOP_CYCLE: '1', GOAL_LOOP_ANCHOR: anchor };
  expect(await chat('a').denial('Bash', { command: 'git push' }, env)).toContain('never push');
  expect(await chat('a').denial('Bash', { command: 'goal-loop next' }, env)).toBeUndefined();
  expect(has('../home/.local/state/goal-loop/chats')).toBe(false);
});
