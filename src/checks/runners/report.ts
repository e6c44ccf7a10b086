import { relative } from 'node:path';
import { pathToFileURL } from 'node:url';
import { maskValues } from '../../system/secrets.ts';
import { clip, plain } from '../../system/text.ts';
import type { TestCase, TestReport } from '../test-report.ts';
import type { Reading } from './runner.ts';

const FAILURE_BYTES = 4096;
const RUNNERS_FRAME = /^\s+at (.*[( ])?(node:|.*\bnode_modules\/|(new|async) Promise\b|.*<anonymous>\)$).*\n?/gm;

/** Joins what the runners read into one report, in which nothing depends on where the working tree lies. */
export function buildReport(readings: Reading[], root: string): TestReport {
  const url = pathToFileURL(root).href;
  const prefixes = [`${url}/`, `file://${root}/`, `${root}/`];
  const portable = (text: string): string =>
    prefixes.reduce((rest, prefix) => rest.replaceAll(prefix, ''), plain(text)).replaceAll(root, '.');
  const files = new Map<string, string>();
  const repeats = new Map<string, number>();
  const tests = new Map<string, TestCase>();

  for (const { runner, tests: found } of readings) {
    for (const { file: path, status, wholeFile, failure, command, ...rest } of found) {
      if (path && !files.has(path)) files.set(path, relative(root, path));
      const file = path && files.get(path);
      const name = portable(rest.name) || (wholeFile ? (file ?? runner) : '(unnamed)');
      const base = wholeFile || !file ? name : `${file}::${name}`;
      // A file gets one entry, however many things went wrong in it.
      const earlier = tests.get(base);
      if (wholeFile && earlier?.wholeFile && (earlier.status === 'failed' || status !== 'failed')) continue;
      let id = base;
      while (tests.has(id) && !(wholeFile && tests.get(id)?.wholeFile)) {
        repeats.set(base, (repeats.get(base) ?? 1) + 1);
        id = `${base} #${repeats.get(base)}`;
      }
      const test: TestCase = { id, name, ...(file && { file }), status, ...(wholeFile && { wholeFile }) };
      if (status === 'failed') {
        const text = portable(maskValues(failure ?? '')).replace(RUNNERS_FRAME, '');
        test.failure = clip(text.trim() || 'It failed without a message.', FAILURE_BYTES);
        if (command) test.command = command;
      }
      tests.set(id, test);
    }
  }
  return {
    runners: [...new Set(readings.map(({ runner }) => runner))],
    tests: [...tests.values()],
    complete: readings.every(({ complete }) => complete),
    ...(readings.some(({ ranUnnamed }) => ranUnnamed) && { ranUnnamed: true }),
  };
}
