// Loaded into every Node process of a test command, so it does next to nothing until it sees a test runner.
const { EventEmitter } = require('node:events');
const Module = require('node:module');

function entryScript() {
  try {
    return require('node:fs').realpathSync(process.argv[1]);
  } catch {
    return '';
  }
}

/** node:test, mocha and tape announce their tests as events. Listening in leaves the person's reporters alone. */
function listenForRunners() {
  const emit = EventEmitter.prototype.emit;
  let listen;
  EventEmitter.prototype.emit = function (...args) {
    if (!listen && typeof args[0] === 'string') {
      const [type, data] = args;
      if (type.startsWith('test:') && this.constructor.name === 'TestsStream') listen = require('./node-test.cjs')();
      else if (type === 'pre-require' && Array.isArray(this.suites)) listen = require('./mocha.cjs')(this);
      else if (type === 'start' && /Runner$/.test(this.constructor.name) && this.suite?.root) {
        listen = require('./mocha.cjs')(this.suite);
      } else if (type === '_push' && typeof data?.deepLooseEqual === 'function') listen = require('./tape.cjs')();
    }
    listen?.(this, ...args);
    return emit.apply(this, args);
  };
}

/** Every way to start jest (its own CLI, react-scripts, nx) reads its settings through jest-config. */
function listenForJest() {
  const load = Module._load;
  Module._load = function (...args) {
    const loaded = load.apply(this, args);
    const isCore = args[0] === 'jest-config' && /[\\/]@jest[\\/]core[\\/]/.test(args[1]?.filename ?? '');
    return isCore ? require('./jest.cjs').withReporter(loaded) : loaded;
  };
}

function start() {
  const { env } = process;
  // The node shim takes itself off the PATH, but a script that this process starts may need it again.
  if (env.GOAL_LOOP_NODE_SHIM && !`:${env.PATH}:`.includes(`:${env.GOAL_LOOP_NODE_SHIM}:`)) {
    env.PATH = `${env.GOAL_LOOP_NODE_SHIM}:${env.PATH}`;
  }
  if (env.NODE_TEST_CONTEXT) require('./recording.cjs').release();
  if (/vitest[^/]*$/.test(process.argv[1] ?? '') && entryScript().endsWith('/vitest.mjs')) {
    require('./vitest.cjs').addReporter(entryScript());
    return;
  }
  listenForRunners();
  listenForJest();
}

if (process.env.GOAL_LOOP_RECORDINGS && require('node:worker_threads').isMainThread) start();
