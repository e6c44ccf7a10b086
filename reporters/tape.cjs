const { fileURLToPath } = require('node:url');
const { inspect } = require('node:util');
const { describeError, record, release } = require('./recording.cjs');

/** The project's files in a stack, innermost first. */
function filesIn(stack) {
  const places = String(stack).matchAll(
    /^(?:\s+at (?:async )?(?:[^(/\n]*\()?)?((?:file:\/\/)?\/.+?):\d+(?::\d+)?\)?$/gm,
  );
  return [...places]
    .map(([, path]) => (path.startsWith('file:') ? fileURLToPath(path) : path))
    .filter((path) => !path.includes('/node_modules/') && !path.startsWith(__dirname));
}

function textOf(result) {
  const values =
    'expected' in result ? [`expected: ${inspect(result.expected)}`, `actual: ${inspect(result.actual)}`] : [];
  return [result.name, ...values, result.at && `    at ${result.at}`].filter(Boolean).join('\n');
}

module.exports = function recordTape() {
  const write = record('tape', { program: process.argv[1] });
  require('./selection.cjs').recordLoads();
  release();
  const tests = new Map();
  let results;
  let crash;

  function add(test, parent) {
    const file = parent?.file ?? filesIn(new Error().stack)[0];
    tests.set(test, { key: tests.size, file, titles: [...(parent?.titles ?? []), test.name], faults: [], asserts: [] });
  }

  function report(test, status) {
    const state = tests.get(test);
    state.status = status;
    write({ key: state.key, file: state.file, titles: state.titles, status, failure: state.faults.join('\n\n') });
  }

  /** A test that skips some of its assertions has still run, if it made another. */
  function statusOf(test, { faults, asserts, checked }) {
    const excused = checked ? [] : asserts;
    if (test._todo || (excused.some((result) => result.todo) && faults.length === 0)) return 'todo';
    if (faults.length > 0) return 'failed';
    return test._skip || !test._cb || excused.some((result) => result.skip) ? 'skipped' : 'passed';
  }

  process.on('uncaughtExceptionMonitor', (error) => {
    crash = error;
  });
  // tape's own listener exits at once.
  process.prependOnceListener('exit', () => {
    const waiting = [...tests].filter(([, state]) => !state.status).map(([test]) => test);
    if (crash) {
      const running = [...tests.values()].findLast((state) => state.status === 'unfinished');
      const file = running?.file ?? filesIn(crash.stack).at(-1);
      write({ file, wholeFile: true, status: 'failed', failure: describeError(crash) });
    } else if (results?._only) {
      for (const test of waiting) report(test, 'skipped');
    }
    if (!crash && (results?._only || waiting.length === 0)) write({ end: true });
  });

  return (source, type, data) => {
    if (type === '_push' && source === (results ?? source)) {
      results = source;
      add(data);
    }
    const state = tests.get(source);
    if (!state) return;
    if (type === 'test') add(data, state);
    else if (type === 'prerun') report(source, 'unfinished');
    else if (type === 'end') report(source, statusOf(source, state));
    else if (type === 'result' && typeof data === 'object') {
      if (data.skip || data.todo) state.asserts.push(data);
      else if (data.ok) state.checked = true;
      else {
        state.faults.push(textOf(data));
        report(source, statusOf(source, state));
      }
    }
  };
};
