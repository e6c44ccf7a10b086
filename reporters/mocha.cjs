const { describeError, record, release } = require('./recording.cjs');

const testsOf = (suite) => [...suite.tests, ...suite.suites.flatMap(testsOf)];

function textOf(error) {
  const text = describeError(error);
  if (!error?.showDiff || error.expected === undefined) return text;
  const { inspect } = require('node:util');
  return `${text}\nexpected: ${inspect(error.expected)}\nactual: ${inspect(error.actual)}`;
}

/** Mocha prints the error of a file that does not load and exits, with no event. */
function watchLoading(write) {
  const state = { file: undefined, printed: undefined };
  const print = console.error;
  console.error = (...args) => {
    state.printed = args.find((arg) => arg?.stack) ?? args.join(' ');
    print(...args);
  };
  process.on('uncaughtExceptionMonitor', (error) => {
    state.printed = error;
  });
  process.once('exit', () => {
    const failure = describeError(state.printed ?? 'The process ended while this file was loading.');
    if (state.file) write({ file: state.file, wholeFile: true, status: 'failed', failure });
  });
  return (file) => {
    state.file = file;
    if (!file) console.error = print;
  };
}

module.exports = function recordMocha(root) {
  const write = record('mocha', { program: process.argv[1] });
  require('./selection.cjs').recordLoads();
  release();
  const setLoading = watchLoading(write);
  const keys = new Map();
  const reported = new Set();
  let declared = [];
  let runner;

  function report(attempt, status, failure) {
    const test = attempt._retriedTest ?? attempt;
    const identity = test.id ?? test.__mocha_id__ ?? test;
    if (!keys.has(identity)) keys.set(identity, keys.size);
    reported.add(test);
    write({ key: keys.get(identity), file: test.file, titles: test.titlePath(), status, failure });
  }

  /** `.only` prunes the tree, and --grep passes over tests, both without an event. */
  function isLeftOut(test, selected) {
    return test.isPending() || !selected.has(test) || runner._grep.test(test.fullTitle()) === Boolean(runner._invert);
  }

  const hookFailures = new Map();
  function hookFailureOf(suite) {
    return suite && (hookFailures.get(suite) ?? hookFailureOf(suite.parent));
  }

  function end() {
    const selected = new Set(testsOf(root));
    let complete = true;
    for (const test of declared.filter((test) => !reported.has(test))) {
      if (isLeftOut(test, selected)) report(test, 'skipped');
      else if (hookFailureOf(test.parent)) report(test, 'failed', hookFailureOf(test.parent));
      else complete = false;
    }
    if (complete) write({ end: true });
  }

  function fail(runnable, error) {
    if (runnable.type === 'test') return report(runnable, 'failed', textOf(error));
    const failure = `${textOf(error)}\nin ${runnable.title}`;
    hookFailures.set(runnable.parent, failure);
    const current = runnable.ctx?.currentTest;
    if (current?.titlePath && !current.state && /before each/.test(runnable.title)) report(current, 'failed', failure);
    write({ file: runnable.file ?? runnable.parent?.file, wholeFile: true, status: 'failed', failure });
  }

  return (source, type, first, second) => {
    if (source === root && type === 'pre-require') setLoading(second);
    if (source === root && type === 'post-require') declared = testsOf(root);
    if (!runner && type === 'start' && source?.suite === root) {
      runner = source;
      setLoading(undefined);
    }
    if (source !== runner) return;
    if (type === 'test') report(first, 'unfinished');
    else if (type === 'retry') report(first, undefined);
    else if (type === 'pass') report(first, 'passed');
    else if (type === 'pending') report(first, 'skipped');
    else if (type === 'fail') fail(first, second);
    else if (type === 'end') end();
  };
};
