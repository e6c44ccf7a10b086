import type { TestCase } from '../test-report.ts';

const THROWN =
  /^(?:E +|Uncaught |# )?((?:[\w$]+\.)*(?:[A-Z]\w*)?(?:Error|Exception)(?: \[\w+\])?: .+|panic: .+|not (?:yet )?implemented.*|called `Result::unwrap\(\)`.+)$/m;
/** Runners that give the message without the name of its class. */
const WELL_KNOWN =
  /^(?:Cannot (?:find (?:module|package)|read propert|set propert|destructure|access) ?.+|.+ is not (?:defined|a function|a constructor|iterable)|(?:connect |listen )?E[A-Z]{4,}\b.+)$/;
/** By its class, or by its words where the class says nothing: many assertion libraries throw a plain `Error`. */
const ASSERTION =
  /^\S*(?:assert|expectation)|^(?!\S+(?:Error|Exception)\b|cannot ).*(?:\bassert|\bexpect(?:\(|ed\b)|\bshould\b|\bsnapshot\b)/i;
/** Slow tests are slow for reasons of their own. */
const TIMEOUT = /\b(?:test|hook) timed out|\btimeout of \d+/i;

/** The error that a failure threw, as it was printed. An assertion that did not hold is no cause. */
export function thrownError({ failure = '', wholeFile }: TestCase): string | undefined {
  const text = failure.slice(0, 4000).replace(/^[ \t]+/gm, '');
  const first = text.trimStart().split('\n', 1)[0] ?? '';
  // A package that does not compile takes down all that import it, each with the same words.
  if (wholeFile && /^\S+\.go:\d+:\d+: /.test(first)) return first;
  const error = THROWN.exec(text)?.[1] ?? WELL_KNOWN.exec(first)?.[0];
  if (!error || ASSERTION.test(first) || ASSERTION.test(error) || TIMEOUT.test(error)) return undefined;
  return error.trim();
}

/** The error without what differs from test to test, run to run and worktree to worktree. */
export function normaliseError(error: string): string {
  return error
    .replace(/ (?:imported )?from ['"]?[\w./@:-]+\.\w+['"]?$| \[recovered.*\]$/, '')
    .replace(/(?<![\w.])(?:file:\/\/)?\/(?:[^\s'"/]+\/)+/g, '/')
    .replace(/\b0x[\da-f]+\b|\b[\da-f]{8}(?:-?[\da-f]{4,})*\b|\b\d+(?:\.\d+)?(?:m?s)?\b/gi, '0')
    .replace(/\s+/g, ' ');
}
