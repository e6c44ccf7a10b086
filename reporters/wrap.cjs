// What the wrappers of `go test` and `cargo test` share.
const { spawn } = require('node:child_process');
const { signals } = require('node:os').constants;

/** Calls back with each line of a stream, its line break included. */
function eachLine(stream, onLine) {
  let rest = '';
  stream.setEncoding('utf8').on('data', (text) => {
    const lines = (rest + text).split(/(?<=\n)/);
    rest = lines.at(-1).endsWith('\n') ? '' : lines.pop();
    for (const line of lines) onLine(line);
  });
  stream.on('end', () => rest && onLine(rest));
}

/** Runs the real program in this process's place: signals go to it, and its exit code comes back. */
function runInstead(program, args, stdio) {
  const child = spawn(program, args, { stdio });
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => child.kill(signal));
  // The reader of a pipe may leave early.
  for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});
  child.on('error', (error) => process.stderr.write(`${program}: ${error.message}\n`));
  child.on('close', (code, signal) => {
    process.exitCode = signal ? 128 + signals[signal] : code < 0 ? 127 : code;
  });
  return child;
}

function parseJson(line) {
  try {
    return line.startsWith('{') ? JSON.parse(line) : undefined;
  } catch {
    return undefined;
  }
}

module.exports = { eachLine, parseJson, runInstead };
