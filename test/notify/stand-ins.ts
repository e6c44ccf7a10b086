import { existsSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { findProgram } from '../../src/system/installation.ts';
import { scratch, writeFiles } from '../support/repo.ts';

/**
 * Leaves nothing on PATH but shell scripts that stand in for the desktop's programs, so that no test reaches
 * the real desktop. Each script first writes its arguments to `<name>.args`; `$0` is its own path.
 */
export function standIns(scripts, env = {}) {
  const dir = scratch();
  for (const tool of ['cat', 'sleep', 'tail']) symlinkSync(findProgram(tool), join(dir, tool));
  for (const [name, script] of Object.entries(scripts)) {
    writeFiles(dir, { [name]: `#!/bin/sh\nprintf '%s\\0' "$@" > "$0.args"\n${script}\n` });
  }
  const session = { DISPLAY: undefined, WAYLAND_DISPLAY: undefined, SSH_CONNECTION: undefined };
  for (const [name, value] of Object.entries({ PATH: dir, ...session, ...env })) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
  const read = (name, encoding = 'utf8') =>
    existsSync(join(dir, name)) ? readFileSync(join(dir, name), encoding) : undefined;
  return { dir, read, args: (name) => read(`${name}.args`)?.split('\0').slice(0, -1) };
}
