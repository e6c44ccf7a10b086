import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { writeAtomic } from '../../system/files.ts';
import { onlyHooksIn } from '../../system/git.ts';
import type { ProcessResult } from '../../system/process.ts';
import type { Repository } from '../../system/repository.ts';
import { shellWord } from '../../system/text.ts';
import type { Sandbox } from '../../workspace/sandbox/rules.ts';
import { withSandboxSupervisor } from '../../workspace/sandbox/run.ts';
import { copyIndex } from '../private-index.ts';
import type { CommitHook } from './hooks.ts';

/** Git hands these on to a hook, and they carry the settings that keep it from calling the person's hooks itself. */
const SETTINGS_VARIABLES = ['GIT_CONFIG_PARAMETERS', 'GIT_CONFIG_COUNT'];

/**
 * A commit hook runs the project's scripts, which the agent may have changed, so it runs inside. Git stays outside, since
 * signing needs the person's keys. `commit` gets the options that have git call the hooks that way, and `env` is what it will lay
 * over git's environment.
 */
export function withSandboxedHooks(
  sandbox: Sandbox,
  { gitDir, commonDir }: Repository,
  hooks: { folder: string; all: CommitHook[] },
  env: NodeJS.ProcessEnv,
  commit: (options: string[], moreEnv: NodeJS.ProcessEnv) => Promise<ProcessResult>,
): Promise<ProcessResult> {
  const folder = join(gitDir, 'goal-loop-hooks');
  const gitGuarded = [hooks.folder, folder, ...['config', 'hooks'].map((name) => join(commonDir, name))];
  const restore = SETTINGS_VARIABLES.map((name) => `export ${name}=${shellWord(env[name] ?? process.env[name] ?? '')}`);
  return withSandboxSupervisor({ ...sandbox, gitGuarded }, {}, async (prefix) => {
    for (const { event, command } of hooks.all) {
      const lines = ['#!/bin/sh', ...restore, `exec ${[...prefix, ...command].map(shellWord).join(' ')} "$@"`];
      writeAtomic(join(folder, event), `${lines.join('\n')}\n`, 0o755);
    }
    // A hook may stage files, and the loop's own index lies in the person's repository, which a workspace cannot write.
    const index = join(gitDir, 'goal-loop-index');
    const removeIndex = (): void => {
      for (const file of [index, `${index}.lock`]) rmSync(file, { force: true });
    };
    removeIndex();
    if (env.GIT_INDEX_FILE) copyIndex(env.GIT_INDEX_FILE, index);
    return commit(onlyHooksIn(folder), env.GIT_INDEX_FILE ? { GIT_INDEX_FILE: index } : {}).finally(() => {
      removeIndex();
      rmSync(folder, { recursive: true, force: true });
    });
  });
}
