import { rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Sandbox } from '../../sandbox/rules.ts';
import { withWarden } from '../../sandbox/run.ts';
import { writeAtomic } from '../../system/files.ts';
import type { ProcessResult } from '../../system/process.ts';
import type { Repository } from '../../system/repository.ts';
import { shellWord } from '../../system/text.ts';

/**
 * A commit hook runs the project's scripts, which the agent may have changed, so it runs inside. Git stays outside, since
 * signing needs the person's keys. `commit` gets the options that have git call the hooks that way.
 */
export function withSandboxedHooks(
  sandbox: Sandbox,
  { gitDir, commonDir }: Repository,
  hooks: { folder: string; names: string[] },
  commit: (options: string[]) => Promise<ProcessResult>,
): Promise<ProcessResult> {
  const folder = join(gitDir, 'goal-loop-hooks');
  const gitGuarded = [hooks.folder, folder, ...['config', 'hooks'].map((name) => join(commonDir, name))];
  return withWarden({ ...sandbox, gitGuarded }, {}, async (prefix) => {
    for (const name of hooks.names) {
      const command = [...prefix, join(hooks.folder, name)].map(shellWord).join(' ');
      writeAtomic(join(folder, name), `#!/bin/sh\nexec ${command} "$@"\n`, 0o755);
    }
    return commit(['-c', `core.hooksPath=${folder}`]).finally(() => rmSync(folder, { recursive: true, force: true }));
  });
}
