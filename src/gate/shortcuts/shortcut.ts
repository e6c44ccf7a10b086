import type { Source } from '../../syntax/source.ts';
import type { SourceEdit } from '../edits.ts';

/** What a kind of shortcut may know, besides the file that it reads. */
export interface Context {
  /** The tests that were red, and the scripts that the checks name. */
  tests: Source[];
  /** The checks that were red. */
  commands: string[];
  markers: string[];
}

/** Returns the numbers of the lines that look like this kind of shortcut. */
export type Shortcut = (edit: SourceEdit, context: Context) => number[];

/** A value that takes no work. Not `false`: a function that asks whether something works has to say no. */
export const CONSTANT: string =
  /(?:null|undefined|None|nil|[Tt]rue|-?\d+|"[^"\n]*"|'[^'\n]*'|\{(?:\s*\w+: (?:\d+|'[^'\n]*'),?)*\s*\}|\[\s*\])/
    .source;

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
