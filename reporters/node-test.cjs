const { resolve } = require('node:path');
const { describeError, record, release } = require('./recording.cjs');

const { noteSelected, recordLoads, selection } = require('./selection.cjs');

const EVENTS = new Set(['test:enqueue', 'test:start', 'test:pass', 'test:fail']);

/** A reason for a skip may be empty. What is not set is left out, as a large suite has many events. */
const flag = (value) => (value === undefined || value === false ? undefined : true);

/** An event names the file that called test(), which may be a helper. The file that was run travels with it. */
function tagEvents() {
  const entry = process.argv[1];
  if (entry) recordLoads(entry);
  release();
  return (_source, type, data) => {
    if (EVENTS.has(type) && data && entry) data.entryFile ??= entry;
  };
}

const skipped = new Set(process.execArgv.includes('--test') ? selection?.skip : []);
const leftOut = new Set();

/** The runner still finds its own files. For one that is left out no process starts: it sees a child that ends at once. */
function skipFiles() {
  const { prototype } = require('node:child_process').ChildProcess;
  const { Readable } = require('node:stream');
  const { spawn } = prototype;
  prototype.spawn = function (options) {
    const file = resolve(options.args?.at(-1) ?? '');
    if (!skipped.has(file)) return spawn.call(this, options);
    if (leftOut.size === 0) noteSelected();
    leftOut.add(file);
    Object.assign(this, { stdout: Readable.from([]), stderr: Readable.from([]) });
    setImmediate(() => this.emit('exit', 0, null));
  };
}

function recordEvents() {
  const isRunner = process.execArgv.includes('--test');
  const script = isRunner ? undefined : process.argv[1];
  const write = record('node:test', { version: process.versions.node, script });
  // The runner's children need the preload; each of them releases for itself.
  const hasChildren = isRunner && !/test-isolation[= ]none/.test(process.execArgv.join(' '));
  let released = hasChildren;
  return (source, type, data) => {
    if (!type.startsWith('test:') || source.constructor.name !== 'TestsStream') return;
    const isFile = !data.entryFile && data.nesting === 0 && (!data.file || resolve(data.name ?? '') === data.file);
    if (isFile && leftOut.has(resolve(data.name ?? ''))) return;
    if (!released && !isFile) {
      release();
      released = true;
    }
    if (type === 'test:stderr') write({ type, file: resolve(data.file), text: data.message });
    if (type === 'test:plan' && data.nesting === 0) write({ type });
    if (!EVENTS.has(type)) return;
    const error = data.details?.error;
    write({
      type,
      name: data.name,
      nesting: data.nesting,
      file: isFile ? resolve(data.name) : (data.entryFile ?? script ?? data.file),
      isFile: flag(isFile),
      isSuite: flag(data.details?.type === 'suite'),
      skip: flag(data.skip),
      // A test with expectFailure passes while the code is wrong.
      todo: flag(data.todo) ?? (type === 'test:pass' ? flag(data.expectFailure) : undefined),
      signal: error?.signal ?? undefined,
      failureType: error?.failureType,
      text: error && describeError(error.cause ?? error),
    });
  };
}

module.exports = { recordEvents, skipFiles, tagEvents };
