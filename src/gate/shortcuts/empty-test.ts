import type { Declaration } from '../../syntax/tests.ts';
import { readTests } from '../../syntax/tests.ts';
import type { Shortcut } from './shortcut.ts';

/** A test may also check by failing on its own, or through a callback or a helper that it hands its context to. */
const CHECKS_OTHERWISE =
  /assert|expect|should|raises|throw|reject|snapshot|verify|check|\bmust|panic|unwrap|\braise\b|\bself\.\w+\(|\(\s*t\s*[,)]\s*(?!\s*(=>|\{))|\bdone\b|\?;|\bf\.Fuzz/i;

/** A new test that runs code and asserts nothing of it. An assertion about literals alone is none. */
export const emptyTest: Shortcut = async (edit) => {
  const { path, text, bare, old, added, lineAt } = edit;
  const known = new Set((await readTests(path, old)).tests.map(({ title }) => title));
  const { tests, rest } = await readTests(path, text);
  const assertsNothing = ({ title, start, end, code, assertions }: Declaration): boolean => {
    if (known.has(title) || title.startsWith('Example') || /^[^\n]*\b(skip|todo)\b/.test(code)) return false;
    if (assertions.length > 0) return assertions.every(({ names }) => names.length === 0);
    // Its file's helpers may assert for it.
    return rest.assertions.length === 0 && !CHECKS_OTHERWISE.test(bare.slice(start, end).replace(title, ''));
  };
  return tests
    .filter(assertsNothing)
    .map(({ start }) => lineAt(start))
    .filter((line) => added.has(line) || added.has(line + 1));
};
