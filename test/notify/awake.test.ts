import { spawn } from 'node:child_process';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { expect, onTestFinished, test } from 'vitest';
import { keepAwake } from '../../src/system/awake.ts';
import { statProcess } from '../../src/system/process-id.ts';
import { PROJECT_ROOT, until } from '../support/repo.ts';
import { standIns } from './stand-ins.ts';

const BUS = { DBUS_SYSTEM_BUS_ADDRESS: 'stand-in' };
/** Like the real one, it runs the command that follows its options. This one may not hold off sleep. */
const INHIBIT = 'case $1 in *sleep*) exit 1;; esac; echo $$ > "$0.pid"; shift 3; exec "$@"';

test('caffeinate watches this process, and ends on release', async () => {
  const { read, args } = standIns({ caffeinate: 'echo $$ > "$0.pid"; exec sleep 600' });
  const release = keepAwake();
  const pid = await until(() => Number(read('caffeinate.pid')));
  expect(args('caffeinate')).toEqual(['-i', '-w', String(process.pid)]);
  await release();
  expect(statProcess(pid)).toBeUndefined();
});

test.runIf(process.platform === 'linux')('systemd-inhibit ends when its process is killed', async () => {
  const { dir, read } = standIns({ 'systemd-inhibit': INHIBIT }, BUS);
  const outfile = join(dir, 'awake.mjs');
  buildSync({
    stdin: { contents: "import { keepAwake } from './src/system/awake.ts'; keepAwake();", resolveDir: PROJECT_ROOT },
    banner: { js: "const require = process.getBuiltinModule('node:module').createRequire(import.meta.url);" },
    bundle: true,
    platform: 'node',
    format: 'esm',
    outfile,
  });
  const child = spawn(process.execPath, [outfile]);
  onTestFinished(() => void child.kill());
  const pid = await until(() => Number(read('systemd-inhibit.pid')));
  expect(statProcess(pid)).toBeDefined();
  child.kill('SIGKILL');
  await until(() => !statProcess(pid));
});

test('a system that offers no way is no fault', async () => {
  standIns({}, BUS);
  await expect(keepAwake()()).resolves.toBeUndefined();
});
