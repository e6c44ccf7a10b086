const { describeError, record, release } = require('./recording.cjs');

const STATUSES = { expected: 'passed', flaky: 'passed', skipped: 'skipped', unexpected: 'failed' };

function placeOf(test) {
  const [, project, , ...titles] = test.titlePath();
  let suite = test.parent;
  while (suite.type !== 'file' && suite.parent) suite = suite.parent;
  return { key: test.id, file: (suite.location ?? test.location).file, project: project || undefined, titles };
}

/** Playwright loads the reporter that PW_TEST_REPORTER names beside those of its settings. */
module.exports = class Reporter {
  write = record('playwright', { program: process.argv[1] });

  constructor() {
    release();
    delete process.env.PW_TEST_REPORTER;
  }

  printsToStdio() {
    return false;
  }

  onTestBegin(test) {
    this.write({ ...placeOf(test), status: 'unfinished' });
  }

  onTestEnd(test, { errors, status }) {
    if (status === 'interrupted') return;
    const isKnownFault = test.expectedStatus === 'failed' && test.outcome() === 'expected';
    const failure = errors.map(describeError).join('\n\n');
    this.write({ ...placeOf(test), status: isKnownFault ? 'todo' : STATUSES[test.outcome()], failure });
  }

  onError(error) {
    if (/^Error: No tests found/.test(error.message)) return;
    this.write({ file: error.location?.file, wholeFile: true, status: 'failed', failure: describeError(error) });
  }

  onEnd({ status }) {
    if (status === 'passed' || status === 'failed') this.write({ end: true });
  }
};
