const { describeError, record, release } = require('./recording.cjs');

const { noteSelected, selection } = require('./selection.cjs');

let write;
let hasStarted = false;

/** What `--findRelatedTests` sets. It would displace a choice of files that the command makes itself. */
function related(argv) {
  if (!selection || argv._?.length > 0 || argv.testPathPattern || argv.testPathPatterns) return {};
  noteSelected();
  return { findRelatedTests: true, nonFlagArgs: selection.changed, passWithNoTests: true };
}

function extended(configs, argv) {
  // With no test files jest exits before it makes any reporter.
  process.once('exit', () => hasStarted || write({ end: true }));
  const reporters = [...(configs.globalConfig.reporters ?? [['default', {}]]), [__filename, {}]];
  return { ...configs, globalConfig: Object.freeze({ ...configs.globalConfig, ...related(argv), reporters }) };
}

/** Adds the reporter to the settings that jest has resolved, beside whichever reporters they name. */
function withReporter(jestConfig) {
  function readConfigs(argv, ...rest) {
    if (write || argv.listTests || argv.showConfig || argv.clearCache) return jestConfig.readConfigs(argv, ...rest);
    write = record('jest', { program: process.argv[1] });
    release();
    const read = jestConfig.readConfigs(argv, ...rest);
    // jest 24 does not wait for a promise.
    return read.then ? read.then((configs) => extended(configs, argv)) : extended(read, argv);
  }
  return { ...jestConfig, __esModule: true, readConfigs };
}

function statusOf({ status, failing }) {
  if (status === 'passed') return failing ? 'todo' : 'passed';
  return status === 'failed' || status === 'todo' ? status : 'skipped';
}

function placeOf({ path, context }) {
  const project = context.config.displayName?.name;
  return { file: path, project };
}

const keyOf = ({ context: { config }, path }) => `${config.id ?? config.name} ${path}`;

module.exports = class Reporter {
  static withReporter = withReporter;
  files = 0;

  constructor() {
    hasStarted = true;
  }

  onTestStart(test) {
    write({ ...placeOf(test), key: keyOf(test), wholeFile: true, status: 'unfinished' });
  }

  onTestResult(test, { testExecError, testResults }) {
    this.files++;
    const place = placeOf(test);
    const failure = testExecError && (describeError(testExecError) || testExecError.stack);
    write({ ...place, key: keyOf(test), wholeFile: true, status: testExecError ? 'failed' : undefined, failure });
    for (const result of testResults) {
      const titles = [...result.ancestorTitles, result.title];
      write({ ...place, titles, status: statusOf(result), failure: result.failureMessages.join('\n\n') });
    }
  }

  onRunComplete(_contexts, { numTotalTestSuites, wasInterrupted }) {
    if (!wasInterrupted && this.files >= numTotalTestSuites) write({ end: true });
  }
};
