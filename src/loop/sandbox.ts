import { join } from 'node:path';
import type { LoopState } from '../state/state.ts';
import { inStore } from '../state/store.ts';
import { readIfPresent } from '../system/files.ts';
import { venvBeside } from '../workspace/packages/python.ts';
import { isVenv } from '../workspace/packages/venv.ts';
import { INSIDE, type Sandbox } from '../workspace/sandbox/rules.ts';
import type { Loop } from './loop.ts';
import { notice } from './loop.ts';

/** After `run --sandbox` the branch holds the agent's code, so its checks stay inside until a run starts without. */
export function isSandboxed({ frozen, sandboxed }: LoopState): boolean {
  return frozen.settings.sandbox !== undefined || sandboxed === true;
}

/** Hooks that live in the working tree, as husky's do. */
function hookFolders({ repository }: Loop, root: string): string[] {
  const config = repository && readIfPresent(join(repository.commonDir, 'config'));
  const path = config?.match(/^\s*hooksPath\s*=\s*"?(.+?)"?\s*$/im)?.[1];
  return path ? [path.startsWith('/') ? path : join(root, path.replace(/\/_\/?$/, ''))] : [];
}

const named = new WeakMap<Loop, Set<string>>();

/** The sandbox for work in one of the loop's trees, if the loop has one. What runs inside it already needs no other. */
export function sandboxOf(loop: Loop, root: string, isOn = isSandboxed(loop.ledger.read())): Sandbox | undefined {
  if (!isOn || process.env[INSIDE]) return undefined;
  const said = named.get(loop) ?? new Set();
  named.set(loop, said);
  const ownVenv = root === loop.root ? [] : [venvBeside(root)].filter(isVenv);
  return {
    root,
    guarded: [
      loop.anchor,
      inStore(loop.store, 'mirror'),
      inStore(loop.store, 'bin'),
      loop.root,
      ...hookFolders(loop, root),
    ],
    opened: [loop.ledger.read().frozen.settings.sandbox ?? {}, { write: ownVenv }],
    onBlocked(message) {
      if (!said.has(message)) notice(loop, message);
      said.add(message);
    },
  };
}
