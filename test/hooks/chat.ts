import { expect } from 'vitest';
import { makeLoop } from '../support/loop.ts';

/** A loop whose goal is the file `done`, and a stand-in for each client that calls the hooks as the real one does. */
export async function makeChats(flags = ['--dod', 'test -f done'], options = {}) {
  const loop = await makeLoop({ 'a.txt': 'a\n' }, flags, options);
  const chat = (id, client = 'claude') => {
    const hook = async (event, fields = {}, env = {}) => {
      const input = JSON.stringify({ session_id: id, cwd: loop.dir, ...fields });
      const { code, stdout, stderr } = await loop.start(['hook', event, '--agent', client], { input, env }).result;
      expect([code, stderr]).toEqual([0, '']);
      return stdout ? JSON.parse(stdout) : undefined;
    };
    const denial = async (tool_name, tool_input, env = {}) => {
      const answer = await hook('tool', { tool_name, tool_input }, env);
      return answer?.hookSpecificOutput?.permissionDecisionReason ?? answer?.reason ?? answer;
    };
    return {
      hook,
      denial,
      stop: (words = 'Finished.') => hook('stop', { last_assistant_message: words }),
      say: (prompt) => hook('prompt', { prompt }),
      async run(...args) {
        expect(await denial('Bash', { command: `goal-loop ${args.join(' ')}` })).toBeUndefined();
        return loop.cli(...args);
      },
    };
  };
  return { ...loop, chat, outcomes: async () => (await loop.cycles()).map(({ outcome }) => outcome) };
}

/** The same, with the chat `a` bound and in its first cycle. */
export async function makeArmed(flags = undefined, settings = '', client = 'claude') {
  const loop = await makeChats(flags);
  if (settings) loop.set(settings);
  const a = loop.chat('a', client);
  expect((await a.run('next')).stdout).toContain('cycle 1');
  return { ...loop, a };
}
