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
