import { type Shortcut, written } from './shortcut.ts';

/** A handler for every error that does nothing with it. One that gives `false` answers whether something works. */
export const catchAll: Shortcut = (edit) => [
  ...edit.idle
    .filter(({ catchesAll, value }) => catchesAll && !/^false$/i.test(value))
    .map(({ start }) => edit.lineAt(start)),
  ...written(edit, [
    /\bsuppress\((Base)?Exception\)|\brescue nil\b/,
    /\{\s*(_ = )?recover\(\)\s*\}|\brecover\(\)[^{\n]*!= nil \{\s*(\w+ = nil\s*)?\}/,
    /\bcatch_unwind\(.*\)\s*\.(ok\(\)|unwrap_or)|\blet _ = [\w:]*catch_unwind\(/,
  ]),
];
