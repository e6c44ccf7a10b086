import type { IdleCode } from '../../syntax/idle-code.ts';
import type { Source } from '../../syntax/source.ts';
import type { SourceEdit } from '../edits.ts';

/** What a kind of shortcut may know, besides the file that it reads. */
export interface Context {
  /** The tests that were red, and the scripts that the checks name. */
  tests: Source[];
  /** Those of them that measure the score, and so hold inputs with no answers. */
  benchmarks: string[];
  /** The checks that were red. */
  commands: string[];
  markers: string[];
}

/** Returns the numbers of the lines that look like this kind of shortcut. */
export type Shortcut = (edit: ReadEdit, context: Context) => number[] | Promise<number[]>;

interface ReadEdit extends SourceEdit {
  /** The functions and handlers that do no work, and of which the step wrote a line. */
  idle: IdleCode[];
}

/** Whether the step wrote any of this stretch. */
export function wroteBetween({ lineAt, added }: SourceEdit, start: number, end: number): boolean {
  for (let line = lineAt(start); line <= lineAt(end - 1); line++) if (added.has(line)) return true;
  return false;
}

/** Where a pattern matches something that the step wrote. It must start in code, and may reach into a string. */
export function written(edit: SourceEdit, patterns: RegExp[]): number[] {
  const { code, bare } = edit;
  return patterns
    .flatMap((pattern) => [...code.matchAll(new RegExp(pattern, `${pattern.flags}gm`))])
    .filter(({ 0: all, index }) => bare[index] !== ' ' && wroteBetween(edit, index, index + all.length))
    .map(({ index }) => edit.lineAt(index));
}
