import { CONSTANT, type Shortcut, written } from './shortcut.ts';

const QUIET = `\\{\\s*(?:(?:return|\\w+ =)(?:\\s+${CONSTANT})?\\s*;?\\s*)?\\}`;

/** A handler for every error that does nothing with it. */
export const catchAll: Shortcut = (edit) =>
  written(edit, [
    new RegExp(`(?<!\\.)\\bcatch\\s*(?:\\([^()]*\\))?\\s*${QUIET}`),
    new RegExp(`\\.catch\\(\\s*\\(?\\w*\\)?\\s*=>\\s*(?:${QUIET}|\\(?${CONSTANT}\\)?)\\s*\\)`),
    new RegExp(`\\bon\\(["'](?:uncaughtException|unhandledRejection)["'],[^{]*${QUIET}`),
    new RegExp(
      `\\bexcept(?: (?:Base)?Exception(?: as \\w+)?)?:\\s*(?:pass|continue|\\.\\.\\.|(?:return|\\w+ =)(?: ${CONSTANT})?)[ \\t]*$`,
    ),
    /\bsuppress\((Base)?Exception\)/,
    /\{\s*(_ = )?recover\(\)\s*\}|\brecover\(\)[^{\n]*!= nil \{\s*(\w+ = nil\s*)?\}/,
    /\bcatch_unwind\(.*\)\s*\.(ok\(\)|unwrap_or)|\blet _ = [\w:]*catch_unwind\(/,
  ]);
