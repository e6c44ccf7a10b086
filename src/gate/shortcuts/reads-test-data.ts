import { type Shortcut, written } from './shortcut.ts';

const READS =
  /\b(require|import|from|readFile\w*|ReadFile|[oO]pen|Path|join|Join|resolve|URL|include_(str|bytes)!|read_to_string)\b/;
const TEST_PLACE =
  /["'`](?:(?:[^"'`\n]*\/)?(?:tests?|__tests__|(?:__)?fixtures(?:__)?|testdata|__snapshots__)\/|(?:tests?|testdata|fixtures)["']\s*[,/]\s*["']|[^"'`\n]*(?:\.(?:test|spec)\.|\bexpected[\w-]*\.\w|\.golden\b))/;

/** Source that reads the tests, or their data. */
export const readsTestData: Shortcut = (edit) =>
  written(edit, [new RegExp(`${READS.source}.*${TEST_PLACE.source}`), /\b(from|import) tests?\b[. ]/]);
