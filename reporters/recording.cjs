// A recording is one file of JSON lines for one run of a test runner: a header, then what the runner reported.
const { mkdirSync, openSync, rmSync, writeSync } = require('node:fs');
const { join } = require('node:path');

// Loaded before any release, since it reads the environment.
require('./selection.cjs');

const { env } = process;
const folder = env.GOAL_LOOP_RECORDINGS;
const started = { cwd: process.cwd(), args: process.argv.slice(2), nodeArgs: [...process.execArgv] };
const scripts = `${env.GOAL_LOOP_TEST_COMMAND} ${env.npm_lifecycle_script}`;

const OURS = ['RECORDINGS', 'PRELOAD', 'NODE', 'NODE_SHIM', 'TEST_COMMAND', 'SELECTION', 'LOADS'];
const SETTINGS = /^(NODE_(OPTIONS|ENV)|TS_NODE_\w+|BABEL_ENV|TZ|GOFLAGS|CGO_ENABLED|RUSTFLAGS|CARGO_TARGET_DIR)$/;

function withoutOurs(name) {
  if (name === 'NODE_OPTIONS') return env[name].replace(env.GOAL_LOOP_PRELOAD, '').trim();
  return env[name]
    .split(':')
    .filter((entry) => !entry.startsWith(`${__dirname}/`))
    .join(':');
}

/** Hides the recorder from what this process starts: a test run that a test spawns is not one of the project's. */
function release() {
  if (!env.GOAL_LOOP_RECORDINGS) return;
  for (const name of ['NODE_OPTIONS', 'PATH', 'PYTHONPATH'].filter((name) => env[name])) {
    env[name] = withoutOurs(name);
    if (!env[name]) delete env[name];
  }
  for (const name of OURS) delete env[`GOAL_LOOP_${name}`];
}

/** Only variables that the command spells out, or that are known to be settings: the others may hold secrets. */
function settings() {
  const unquoted = scripts.replace(/["']/g, '');
  const isSpelled = (name) => unquoted.includes(`${name}=${env[name]}`);
  const names = Object.keys(env).filter((name) => name !== 'PATH' && (SETTINGS.test(name) || isSpelled(name)));
  return Object.fromEntries(names.map((name) => [name, name === 'NODE_OPTIONS' ? withoutOurs(name) : env[name]]));
}

const startedEnv = settings();
const paths = [];

/** Starts a recording. Entries are written at once, so that they outlive a crash. Never fails the tests. */
function record(runner, header = {}) {
  let file;
  const write = (entry) => {
    try {
      if (file === undefined) {
        mkdirSync(folder, { recursive: true, mode: 0o700 });
        paths.push(join(folder, `${Date.now()}-${process.pid}-${process.hrtime.bigint()}.jsonl`));
        file = openSync(paths.at(-1), 'a');
      }
      writeSync(file, `${JSON.stringify(entry)}\n`);
    } catch {
      // A recording without its end is read as incomplete.
    }
  };
  write({ runner, ...started, env: startedEnv, ...header });
  return write;
}

/** Takes back what this process has recorded, so that its runner is judged like one that is not known. */
function discard() {
  for (const path of paths) rmSync(path, { force: true });
}

/** The message first, then the stack. */
function describeError(error) {
  if (typeof error?.message !== 'string')
    return typeof error === 'string' ? error : require('node:util').inspect(error);
  const stack = String(error.stack ?? '');
  const frames = stack.split('\n').filter((line) => /^\s+at /.test(line) && !line.includes(__dirname));
  const kind = error.name && error.name !== 'Error' && error.name !== 'AssertionError' ? `${error.name}: ` : '';
  // Node's own errors use `diff` for the name of a mode.
  const diff = String(error.diff).includes('\n') && error.diff.slice(0, 8000);
  return [`${kind}${error.message}`.trim().slice(0, 8000), diff, ...frames].filter(Boolean).join('\n');
}

module.exports = { describeError, discard, folder, record, release };
