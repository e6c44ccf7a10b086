// Loaded into every Node process of a test command, so it does next to nothing until it sees a test runner.
const { EventEmitter } = require('node:events');
const Module = require('node:module');

const { env } = process;
let listen;

/** The first runner of a process releases the environment; one that its tests then start is not recorded. */
const isFree = () => !listen && env.GOAL_LOOP_RECORDINGS !== undefined;

function entryScript() {
  try {
    return require('node:fs').realpathSync(process.argv[1]);
  } catch {
    return '';
  }
}

function recognise(source, type, data) {
  const kind = source?.constructor?.name;
  if (kind === 'TestsStream') return type.startsWith('test:') ? require('./node-test.cjs').recordEvents() : undefined;
  if (type === 'pre-require' && Array.isArray(source.suites)) return require('./mocha.cjs')(source);
  if (type === 'start' && kind === 'ParallelBufferedRunner') return require('./mocha.cjs')(source.suite);
  if (type === '_push' && typeof data?.deepLooseEqual === 'function') return require('./tape.cjs')();
}

function hear(source, args) {
  if (!listen && /^(test:|pre-require$|start$|_push$)/.test(args[0]) && isFree()) listen = recognise(source, ...args);
  listen?.(source, ...args);
}

/** node:test, mocha and tape announce their tests as events. Listening in leaves the person's reporters alone. */
function listenToEvents() {
  const emit = EventEmitter.prototype.emit;
  EventEmitter.prototype.emit = function (...args) {
    try {
      if (typeof args[0] === 'string') hear(this, args);
    } catch {
      // A version with other events. The error would end its tests, and mocha 3 then exits 0.
      listen = () => {};
      require('./recording.cjs').discard();
    }
    return emit.apply(this, args);
  };
}

/** Every way to start jest (its own CLI, react-scripts, nx) reads its settings through jest-config. */
function listenForJest() {
  const load = Module._load;
  Module._load = function (...args) {
    const loaded = load.apply(this, args);
    const isCore = args[0] === 'jest-config' && args[1]?.filename?.includes('/@jest/core/');
    return isCore && isFree() ? require('./jest.cjs').withReporter(loaded) : loaded;
  };
}

/** A package manager puts the project's own `bun` first on a script's PATH, and yarn a `node`. They would pass by the shims. */
function keepShimsFirst(isYarn) {
  const { existsSync } = require('node:fs');
  const { prototype } = require('node:child_process').ChildProcess;
  const { spawn } = prototype;
  const withShims = (_, path) => {
    const hasBun = path.split(':').some((folder) => existsSync(`${folder}/bun`));
    const shims = [isYarn && env.GOAL_LOOP_NODE_SHIM, hasBun && `${__dirname}/shims/bun`].filter(Boolean);
    return `PATH=${[...shims, path].join(':')}`;
  };
  prototype.spawn = function (options) {
    const envPairs = options.envPairs?.map((pair) => pair.replace(/^PATH=(.*)/s, withShims));
    return spawn.call(this, { ...options, envPairs });
  };
}

/** mocha and tape each take a flag for the files to pass over. */
function ignoreSkipped(flagsFor) {
  const { selection, noteSelected } = require('./selection.cjs');
  const paths = selection?.skip.map((path) => require('node:path').relative(process.cwd(), path)) ?? [];
  const plain = paths.filter((path) => /^\w[\w./@+-]*$/.test(path));
  if (plain.length === 0) return;
  process.argv.splice(2, 0, ...flagsFor(plain));
  noteSelected();
}

function skipInMocha(program) {
  if (!require('./version.cjs')(`${program}/../..`, '7')) return;
  ignoreSkipped((paths) => paths.flatMap((path) => [`--ignore=${path}`, `--ignore=./${path}`]));
}

const LINTERS = [
  '/eslint/bin/eslint.js',
  '/standard/bin/cmd.cjs',
  '/standard/bin/cmd.js',
  '/xo/cli.js',
  '/xo/dist/cli.js',
  '/prettier/bin/prettier.cjs',
  '/biome/bin/biome',
];

/** In `lint && jest`, a red lint would hide every test. Its failure is recorded, and the command goes on. */
function goOnAfterLint(program) {
  // A script of the project's own may start a linter as a test, and must see how it ends.
  const isInChain = /lint|standard|xo|prettier|biome/.test(env.npm_lifecycle_script ?? env.GOAL_LOOP_TEST_COMMAND);
  if (
    !isInChain ||
    /\|\||(^|\s)(!|if|while|until)\s|\$\?/.test(`${env.GOAL_LOOP_TEST_COMMAND} ${env.npm_lifecycle_script}`)
  )
    return;
  const { record, release } = require('./recording.cjs');
  release();
  process.on('exit', (code) => {
    if (code !== 1) return;
    record('lint', { program });
    process.exitCode = 0;
  });
}

/** What is done for a program before it starts, by the end of its path. */
const PROGRAMS = {
  '/vitest.mjs': (program) => require('./vitest.cjs').addReporter(program),
  '/tape/bin/tape'() {
    listen = require('./tape.cjs')();
    if (process.argv.some((arg) => arg.startsWith('--ignore-pattern'))) return;
    ignoreSkipped((paths) => [`--ignore-pattern=${paths.join('\n')}`]);
  },
  '/mocha/bin/mocha.js': skipInMocha,
  '/mocha/bin/mocha': skipInMocha,
  '/ava/cli.js': () => require('./ava.cjs')(),
  '/ava/entrypoints/cli.mjs': () => require('./ava.cjs')(),
  '/ava/entrypoints/cli.js': () => require('./ava.cjs')(),
  '/playwright/cli.js': addPlaywrightReporter,
  '/@playwright/test/cli.js': addPlaywrightReporter,
  ...Object.fromEntries(LINTERS.map((end) => [end, goOnAfterLint])),
  '/turbo/bin/turbo': () => require('./monorepo.cjs').turbo(),
  '/bin/nx.js': () => require('./monorepo.cjs').nx(),
};

function addPlaywrightReporter() {
  if (process.argv[2] === 'test' && !process.argv.includes('--list'))
    env.PW_TEST_REPORTER ??= `${__dirname}/playwright.cjs`;
}

function start() {
  // The node shim takes itself off the PATH, but a script that this process starts may need it again.
  if (env.GOAL_LOOP_NODE_SHIM && !`:${env.PATH}:`.includes(`:${env.GOAL_LOOP_NODE_SHIM}:`)) {
    env.PATH = `${env.GOAL_LOOP_NODE_SHIM}:${env.PATH}`;
  }
  const manager = process.argv[1]?.match(/\/(p?np[mx]|yarn)[^/]*$/)?.[1];
  if (manager) keepShimsFirst(manager === 'yarn');
  const program = /(vitest|tape|mocha|ava|playwright|turbo|nx|cli|cmd|eslint|standard|xo|prettier|biome)[^/]*$/.test(
    process.argv[1] ?? '',
  )
    ? entryScript()
    : '';
  const known = Object.keys(PROGRAMS).find((end) => program.endsWith(end));
  if (env.NODE_TEST_CONTEXT) listen = require('./node-test.cjs').tagEvents();
  else if (env.MOCHA_WORKER_ID) return require('./recording.cjs').release();
  else if (known) PROGRAMS[known](program);
  else if (env.GOAL_LOOP_SELECTION && process.execArgv.includes('--test')) require('./node-test.cjs').skipFiles();
  if (!env.GOAL_LOOP_RECORDINGS && !listen) return;
  if (!listen) listenForJest();
  listenToEvents();
}

if (env.GOAL_LOOP_RECORDINGS && require('node:worker_threads').isMainThread) start();
