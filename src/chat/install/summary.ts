import { relative } from 'node:path';
import { isInside } from '../../state/paths.ts';
import type { FileChange, Installed } from './install.ts';
import type { Scope } from './scope.ts';

function lineOf({ root, global }: Scope, { path, kinds, action }: FileChange): string {
  const shown = isInside(root, path) ? `${global ? '~/' : ''}${relative(root, path)}` : path;
  if (action === 'yours') return `  left      ${shown} (not as install wrote it, so it is yours)`;
  return `  ${action.padEnd(9)} ${kinds.includes('skills') ? shown.replace(/(\/skills\/).*/, '$1') : shown} (${kinds.join(', ')})`;
}

/** A line for each file, and one for each folder of skills. */
export function changeLines(scope: Scope, { files, uncommitted }: Installed): string[] {
  const lines = [...new Set(files.map((file) => lineOf(scope, file)))];
  if (uncommitted.length === 0) return lines;
  return [
    ...lines,
    `Git tracks ${uncommitted.join(', ')}. The change names no path of this machine; commit it if you like.`,
  ];
}
