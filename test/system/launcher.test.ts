import { expect, test } from 'vitest';
import { launch } from '../../src/system/launcher.ts';
import { scratch } from '../support/repo.ts';

const NASTY = `it's "$(touch canary)" \`x\` \\n %s\n-é*`;

test('arguments, variables and input arrive as they are', async () => {
  const script = 'printf "%s|%s|" "$1" "$WORD"; tr "\\000" "0"';
  const options = { cwd: scratch(), env: { WORD: NASTY }, input: `${NASTY}\0\0end` };
  expect((await launch('sh', ['-c', script, 'sh', NASTY], options)).stdout).toBe(`${NASTY}|${NASTY}|${NASTY}00end`);
});

test('one command leaves nothing to the next', async () => {
  const cwd = scratch();
  const first = await launch('sh', ['-c', 'echo no >&2; exit 3'], { cwd, env: { WORD: 'x' }, input: 'x'.repeat(1e6) });
  expect(first).toMatchObject({ exitCode: 3, stdout: '', stderr: 'no\n' });
  expect(await launch('sh', ['-c', 'cat; echo "[$WORD]"'], { cwd })).toMatchObject({ stdout: '[]\n', stderr: '' });
});

test('commands at the same time keep their output apart', async () => {
  const cwd = scratch();
  const results = await Promise.all([1, 2, 3].map((n) => launch('sh', ['-c', `yes ${n} | head -n 100000`], { cwd })));
  expect(results.map(({ stdout }) => stdout)).toEqual([1, 2, 3].map((n) => `${n}\n`.repeat(100_000)));
});

test('a timeout ends the command, and the next one runs', async () => {
  const cwd = scratch();
  expect((await launch('sleep', ['600'], { cwd, timeoutMs: 100 })).ending).toBe('timeout');
  expect((await launch('no-such-program', [], { cwd })).ending).toBe('not-started');
  expect((await launch('echo', ['on'], { cwd })).stdout).toBe('on\n');
});
