const Module = require('node:module');
const { dirname, join } = require('node:path');
const { pathToFileURL } = require('node:url');
const { describeError, record, release } = require('./recording.cjs');

const { noteSelected, selection } = require('./selection.cjs');
const isAtLeast = require('./version.cjs');

const state = {};

const load = (name) => import(pathToFileURL(join(state.folder, 'dist', name)).href);

function addReporter(entry) {
  const args = process.argv.slice(2);
  if (['list', 'bench', 'init'].includes(args[0]) || args.some((arg) => /^(-v|--version|-h|--help)$/.test(arg))) return;
  state.folder = dirname(entry);
  if (!isAtLeast(state.folder, '0.30')) return;
  state.write = record('vitest', { program: entry, version: require(join(state.folder, 'package.json')).version });
  release();
  if (isAtLeast(state.folder, '5')) joinReporters();
  else nameOnCommandLine(args);
}

/** Joins the reporters that vitest has made, as it starts. A flag would displace those of the config beyond recall. */
function joinReporters() {
  const { runMain } = Module;
  Module.runMain = async (...args) => {
    const { prototype } = (await load('node.js')).PluginHarness;
    const { setVitest } = prototype;
    prototype.setVitest = function (vitest) {
      for (const name of ['start', 'mergeReports']) {
        const method = vitest[name];
        vitest[name] = (...rest) => {
          vitest.reporters.push(new Reporter());
          return method.apply(vitest, rest);
        };
      }
      return setVitest.call(this, vitest);
    };
    runMain(...args);
  };
}

/** Older versions offer no way in but the flag. The reporter is a data URL, since vite may refuse a file from elsewhere. */
function nameOnCommandLine(args) {
  const displaces = !args.some((arg) => /^--reporters?(=|$)/.test(arg));
  // Before version 1, the built-in reporters can only be had by a flag.
  state.restores = displaces && isAtLeast(state.folder, '1');
  process[Symbol.for('goal-loop')] = Reporter;
  const ours = `data:text/javascript;base64,${Buffer.from("export default process[Symbol.for('goal-loop')];").toString('base64')}`;
  const reporters = [...(displaces && !state.restores ? ['default'] : []), ours];
  const end = args.indexOf('--');
  process.argv.splice(end < 0 ? process.argv.length : end + 2, 0, ...reporters.map((name) => `--reporter=${name}`));
}

async function builtInReporters() {
  return (await load('node.js')).ReportersMap ?? (await load('reporters.js')).ReportersMap;
}

/** A reporter on the command line displaces those of the config, so they are put back. */
async function restoreReporters(vitest) {
  const configured = [(vitest.vite ?? vitest.server).config.test?.reporters ?? []].flat();
  const builtIn = await builtInReporters();
  for (const reference of configured.length > 0 ? configured : ['default']) {
    let reporter = reference;
    if (typeof reference === 'string' || Array.isArray(reference)) {
      const [name, options = {}] = [reference].flat();
      const id = name === 'html' ? '@vitest/ui/reporter' : name;
      const Kind = builtIn[name] ?? (await (vitest.import ? vitest.import(id) : vitest.runner.executeId(id))).default;
      reporter = new Kind(options);
    }
    vitest.reporters.push(reporter);
    await reporter.onInit?.(vitest);
  }
}

const textOf = (task) => (task.result?.errors ?? []).map(describeError).join('\n\n');

function statusOf(task) {
  if (task.mode === 'todo') return 'todo';
  const outcome = task.result?.state;
  if (outcome === 'fail') return 'failed';
  // test.fails passes while the code is wrong.
  if (outcome === 'pass') return task.fails ? 'todo' : 'passed';
  return task.mode === 'skip' || outcome === 'skip' ? 'skipped' : 'unfinished';
}

function writeTasks(suite, titles, file) {
  const place = { file: file.filepath, project: file.projectName || undefined };
  const own = textOf(suite);
  if (own) state.write({ ...place, status: 'failed', wholeFile: true, failure: own });
  for (const task of suite.tasks) {
    const path = [...titles, task.name];
    if (task.type === 'suite') writeTasks(task, path, file);
    else state.write({ ...place, titles: path, status: statusOf(task), failure: textOf(task) });
  }
}

class Reporter {
  written = new Set();

  async onInit(vitest) {
    this.vitest = vitest;
    // Older versions may miss a test that reaches a file through another.
    if (selection && isAtLeast(state.folder, '1.6') && !vitest.config.related && !vitest.config.changed) {
      // What `vitest related` sets.
      Object.assign(vitest.config, { related: selection.changed, passWithNoTests: true });
      noteSelected();
    }
    if (state.restores) await restoreReporters(vitest);
  }

  writeFile(file) {
    if (!file || this.written.has(file.id)) return;
    this.written.add(file.id);
    state.write({ key: file.id });
    writeTasks(file, [], file);
  }

  onTestModuleQueued({ id, moduleId }) {
    state.write({ key: id, file: moduleId, wholeFile: true, status: 'unfinished' });
  }

  onTestModuleEnd(module) {
    this.writeFile(this.vitest.state.idMap.get(module.id));
  }

  onTestRunEnd(_modules, errors, reason) {
    if (this.ended) return;
    this.ended = true;
    for (const file of this.vitest.state.getFiles()) this.writeFile(file);
    for (const error of errors ?? []) {
      state.write({ file: error.VITEST_TEST_PATH, status: 'failed', wholeFile: true, failure: describeError(error) });
    }
    const lostFile = this.vitest.state.getFiles().some((file) => ['queued', 'run'].includes(file.result?.state));
    if (reason !== 'interrupted' && !lostFile) state.write({ end: true });
  }

  /** What vitest calls before version 3. */
  onFinished(files, errors) {
    this.onTestRunEnd(files, errors);
  }
}

module.exports = { addReporter };
