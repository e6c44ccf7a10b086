import { execFileSync } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { findProgram } from '../../src/system/installation.ts';
import { makeLoop } from '../support/loop.ts';
import { until, writeFiles } from '../support/repo.ts';

/** A terminal agent that runs the command it is given, makes one step while showing that it is busy, and goes idle. */
const AGENT = `while printf '> ' && IFS= read -r line; do
  echo "$line" >> ../typed
  command=\${line#*\\"}
  eval "\${command%\\"*}" > ../brief &
  while kill -0 $! 2>/dev/null; do printf .; sleep 0.1; done
  for tick in 1 2 3 4 5 6; do echo "working $tick"; sleep 0.4; done
  touch "step-$(sed -n 's/^# goal-loop: x, cycle //p' ../brief)"
done`;

async function inTmux(script) {
  const loop = await makeLoop({ 'a.txt': 'a' }, ['--dod', 'test -f step-3']);
  symlinkSync(findProgram('tmux'), join(loop.bin, 'tmux'));
  Object.assign(loop.env, { TMUX_TMPDIR: loop.outside });
  writeFiles(loop.outside, { 'agent.sh': script });
  const tmux = (...args) => execFileSync('tmux', args, { cwd: loop.dir, env: loop.env, encoding: 'utf8' });
  tmux('-f', '/dev/null', 'new-session', '-d', '-s', 'other', 'cat');
  onTestFinished(() => void tmux('kill-server'));
  tmux('new-session', '-d', '-s', 'agent', 'exec sh ../agent.sh');
  await until(() => tmux('capture-pane', '-p', '-t', 'agent').trim());
  return { ...loop, tmux, nudge: () => loop.start(['nudge', '--tmux', 'agent', '--idle', '1500ms']) };
}

test('an agent in a pane is nudged each time it goes idle, until the goal is met', async () => {
  const { nudge, cycles, read } = await inTmux(AGENT);
  const { code, output } = await nudge().result;
  expect(code, output).toBe(0);
  expect((await cycles()).map(({ outcome }) => outcome)).toEqual(['kept', 'kept', 'kept']);
  expect(read('../typed').trim().split('\n')).toHaveLength(3);
});

test('nothing is typed at a question, and STOP ends the nudging', async () => {
  const { nudge, has, write } = await inTmux(
    `printf 'Delete everything? [Y/n] '; read -r answer; touch ../answered; cat`,
  );
  const { seen, result } = nudge();
  await until(() => seen.output.includes('asking you something'));
  write({ STOP: '' });
  expect((await result).code).toBe(3);
  expect(has('../answered')).toBe(false);
});

test('a pane that is missing is refused, and one that closes ends the nudging with the step in place', async () => {
  const { nudge, cli, status, has } = await inTmux('echo ready; read -r line; touch half-made');
  expect(await cli('nudge', '--tmux', 'nowhere')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('no pane'),
  });
  expect((await status()).state).toBe('idle');
  expect(await nudge().result).toMatchObject({ code: 5, stderr: expect.stringContaining('has closed') });
  expect(has('half-made')).toBe(true);
});
