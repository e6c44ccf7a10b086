import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { Refusal } from '../../system/errors.ts';
import { ifPresent, statIfPresent } from '../../system/files.ts';
import { git } from '../../system/git.ts';
import { isExecutable } from '../../system/installation.ts';
import type { Part } from './parts.ts';
import type { Scope } from './scope.ts';

const NAMES = ['pre-commit', 'pre-push'];
const SHELL = /^#![^\n]*\b(?:ba|da|k|z)?sh\b[^\n]*\n/;
const BLOCK = /^# goal-loop install --git-hooks added .*\n.*\n.*\n/m;
const ASIDE = '.before-goal-loop';
const EMPTY_HOOK = '#!/bin/sh\n';
const WRAPPER = `${EMPTY_HOOK}[ ! -x "$0${ASIDE}" ] || exec "$0${ASIDE}" "$@"\n`;

export function asideOf(hook: string): string {
  return `${hook}${ASIDE}`;
}

/** A shell script takes the lines in place, since hook managers go by its name. Any other hook is wrapped. */
export function mustMoveAside(hook: string): boolean {
  const start = ifPresent(() => readFileSync(hook, 'latin1'));
  return start !== undefined && !BLOCK.test(start) && !(SHELL.test(start) && isExecutable(hook));
}

export function isWrapperOnly(text: string): boolean {
  return text === WRAPPER;
}

function hookPart({ program }: Scope, folder: string, name: string): Part {
  const path = join(folder, name);
  // Only a refusal stops git. The hook's input is left for the lines that follow.
  const block = `# goal-loop install --git-hooks added these three lines; goal-loop uninstall takes them out.
goal_loop=${program}
[ ! -x "$goal_loop" ] || "$goal_loop" hook ${name} </dev/null || [ $? -ne 2 ] || exit 1
`;
  return {
    kind: 'git hooks',
    path,
    executable: true,
    add(text) {
      const script = mustMoveAside(path) ? WRAPPER : text.replace(BLOCK, '') || EMPTY_HOOK;
      return script.replace(SHELL, (first) => first + block);
    },
    remove: (text) => text.replace(BLOCK, ''),
  };
}

/** In the folder that git uses, so `core.hooksPath` is honoured. */
export async function gitHookParts(scope: Scope): Promise<Part[]> {
  if (!scope.repository) return [];
  const folder = resolve(scope.root, await git(scope.root, ['rev-parse', '--git-path', 'hooks']));
  return NAMES.map((name) => hookPart(scope, folder, name));
}

export function verifyHooksCanGoIn(parts: Part[]): void {
  if (parts.length === 0)
    throw new Refusal('--git-hooks goes into one git repository. Run it inside one, without --global.');
  for (const { path } of parts) {
    if (statIfPresent(join(path, '..'))?.isDirectory() === false)
      throw new Refusal(
        `core.hooksPath is ${join(path, '..')}, which is no folder. Unset it, or leave out --git-hooks.`,
      );
    if (mustMoveAside(path) && statIfPresent(asideOf(path)))
      throw new Refusal(`${asideOf(path)} is in the way of ${path}. Remove the one that you no longer need.`);
  }
}
