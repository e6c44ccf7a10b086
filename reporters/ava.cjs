// ava takes no reporter of another's, so it is asked for TAP, which is recorded as it is printed.
const { record, release } = require('./recording.cjs');

module.exports = function recordAva() {
  const { argv, stdout } = process;
  if (argv.some((arg) => /^(--version|--help|reset-cache|debug|-w|--watch)$/.test(arg))) return;
  const write = record('ava');
  release();
  if (!argv.includes('--tap') && !argv.includes('-t')) argv.splice(2, 0, '--tap');
  const print = stdout.write;
  stdout.write = (chunk, ...rest) => {
    write({ text: String(chunk) });
    return print.call(stdout, chunk, ...rest);
  };
};
