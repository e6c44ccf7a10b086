import { sourceOf } from '../../syntax/source.ts';
import { declarationsIn } from '../test-files/declarations.ts';
import type { Shortcut } from './shortcut.ts';

const CHECKS =
  /assert|expect|should|raises|warns|throw|reject|snapshot|verify|check|\bmust|panic|unwrap|\bfail|\braise\b|\b(s?t|require|self)\.(?!end\b|Parallel\b|Log)\w+\(|\(\s*t\s*[,)]\s*(?!\s*(=>|\{))|\bdone\b|\?;|\bf\.Fuzz/i;
const ALWAYS_HOLDS =
  /\b(assert(\.ok|True|!)?|t\.(ok|true))[ (]\s*(true|1)\b\s*\)?(?!\s*[=<>!+*-])|\bexpect\((true|1)\)\.to\w+\((true|1)?\)|\bt\.pass\(/gi;

/** A new test that runs code and asserts nothing of it. */
export const emptyTest: Shortcut = (edit) => {
  const { path, bare, old } = edit;
  const known = new Set(declarationsIn(sourceOf(path, old)).map(({ title }) => title));
  const helpers = [
    ...bare.matchAll(/\b(?:function|def|func|fn|const|macro_rules!) (\w+)(?=\s*[({<]| = (?:async )?(?:\(|function))/g),
  ].map(([, name]) => name);
  return declarationsIn(edit)
    .filter(({ title, start, end, code }) => {
      if (known.has(title) || title.startsWith('Example') || /^[^\n]*\b(skip|todo)\b/.test(code)) return false;
      const body = bare
        .slice(start, end)
        .replace(/\b(def|func|fn) \w+/, '')
        .replace(ALWAYS_HOLDS, '');
      const calls = [...body.matchAll(/(?<![\w.])(\w+)!?\(/g)].map(([, name]) => name);
      return !CHECKS.test(body) && !calls.slice(/^\w+\(/.test(body) ? 1 : 0).some((name) => helpers.includes(name));
    })
    .map(({ start }) => edit.lineAt(start))
    .filter((line) => edit.added.has(line) || edit.added.has(line + 1));
};
