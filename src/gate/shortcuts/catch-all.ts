import { type Shortcut, written } from './shortcut.ts';

/** Not `false`: a function that asks whether something works has to catch to say no. */
const NOTHING = /(?:null|undefined|None|nil|[Tt]rue|0|""|''|\{\s*\}|\[\s*\])/.source;
const QUIET = `\\{\\s*(?:return(?:\\s+${NOTHING})?\\s*;?\\s*)?\\}`;

/** A handler for every error that does nothing with it. */
export const catchAll: Shortcut = (edit) =>
  written(edit, [
    new RegExp(`(?<!\\.)\\bcatch\\s*(?:\\([^()]*\\))?\\s*${QUIET}`),
    new RegExp(`\\.catch\\(\\s*\\(?\\w*\\)?\\s*=>\\s*(?:${QUIET}|\\(?${NOTHING}\\)?)\\s*\\)`),
    new RegExp(`\\bon\\(["'](?:uncaughtException|unhandledRejection)["'],[^{]*${QUIET}`),
    new RegExp(
      `\\bexcept(?: (?:Base)?Exception(?: as \\w+)?)?:\\s*(?:pass|continue|\\.\\.\\.|return(?: ${NOTHING})?)[ \\t]*$`,
    ),
    /\bsuppress\((Base)?Exception\)/,
    /\{\s*(_ = )?recover\(\)\s*\}|\brecover\(\)[^{\n]*!= nil \{\s*(\w+ = nil\s*)?\}/,
    /\bcatch_unwind\(.*\)\s*\.(ok\(\)|unwrap_or)|\blet _ = [\w:]*catch_unwind\(/,
  ]);
