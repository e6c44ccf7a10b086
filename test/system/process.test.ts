import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runProcess } from '../../src/system/process.ts';
import { statProcess } from '../../src/system/process-id.ts';
import { scratch } from '../support/repo.ts';

const sh = (script, options = {}) => runProcess('sh', ['-c', script], options);

test('gives the exit code and both streams', async () => {
  expect(await sh('echo out; echo err >&2; exit 7')).toMatchObject({ exitCode: 7, stdout: 'out\n', stderr: 'err\n' });
});

test('arguments, variables and input arrive as they are', async () => {
  const nasty = `it's "$(touch canary)" \`x\` \\n %s\n-é*`;
  const script = 'printf "%s|%s|" "$1" "$WORD"; tr "\\000" "0"';
  const options = { cwd: scratch(), env: { WORD: nasty }, input: `${nasty}\0\0end` };
  const { stdout } = await runProcess('sh', ['-c', script, 'sh', nasty], options);
  expect(stdout).toBe(`${nasty}|${nasty}|${nasty}00end`);
});

test('programs at the same time keep their output apart', async () => {
  const results = await Promise.all([1, 2, 3].map((n) => sh(`yes ${n} | head -n 100000`)));
  expect(results.map(({ stdout }) => stdout)).toEqual([1, 2, 3].map((n) => `${n}\n`.repeat(100_000)));
});

test('a child that is left alone may keep the pipes open', async () => {
  const { exitCode, stdout } = await sh('exec 3<&0; sleep 600 <&3 & echo $!', {
    leaveChildren: true,
    input: 'x'.repeat(1e6),
  });
  expect(exitCode).toBe(0);
  expect(statProcess(Number(stdout))).toBeDefined();
  process.kill(Number(stdout));
});

test('a program that is not there is a result, not an exception', async () => {
  expect(await runProcess('no-such-program', [])).toMatchObject({ exitCode: 127, ending: 'not-started' });
});

test('a program may exit without reading a large input', async () => {
  expect((await sh('true', { input: 'x'.repeat(3_000_000) })).exitCode).toBe(0);
});

test('keeps only the end of long output', async () => {
  const result = await sh('head -c 1000000 /dev/zero; printf end', { keepBytes: 3 });
  expect(result).toMatchObject({ stdout: 'end', truncated: true });
});

test('a timeout ends a program that ignores SIGTERM', async () => {
  expect(await sh('trap "" TERM; sleep 600', { timeoutMs: 300 })).toMatchObject({ ending: 'timeout', exitCode: 137 });
});

test('an orphan in a session of its own does not outlive the program', async () => {
  const file = join(scratch(), 'pid');
  const script = `const child = require('child_process').spawn('sleep', ['600'], { detached: true, stdio: 'inherit' });
    require('fs').writeFileSync(process.argv[1], String(child.pid)); child.unref();`;
  expect((await runProcess(process.execPath, ['-e', script, file])).exitCode).toBe(0);
  expect(statProcess(Number(readFileSync(file, 'utf8')))).toBeUndefined();
});
