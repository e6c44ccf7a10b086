// Runs `cargo test` so that every test binary runs and can be told apart, and records its lines.
const { stripVTControlCharacters } = require('node:util');
const { record, release } = require('./recording.cjs');
const { eachLine, parseJson, runInstead } = require('./wrap.cjs');

const args = process.argv.slice(2);
const CARGOS_OWN = /^(\s+(Running|Doc-tests) |error: (test|doctest|\d+ targets?) failed)/;

/** The terse forms do not name the tests that pass. */
function withoutTerse(words) {
  return words
    .join('\0')
    .replace(/(?<=^|\0)(-q|--quiet|--format[=\0]terse|--message-format[=\0](human|short))(?=\0|$)/g, '')
    .split('\0')
    .filter(Boolean);
}

function recordTests(at) {
  const write = record('cargo test');
  release();
  const rest = withoutTerse(args.slice(at + 1));
  const wantsJson = rest.some((arg) => arg.startsWith('--message-format'));
  const added = [];
  if (!rest.includes('--no-fail-fast')) added.push('--no-fail-fast');
  if (!wantsJson) added.push('--message-format=json-render-diagnostics');
  const words = [...withoutTerse(args.slice(0, at + 1)), ...added, ...rest];
  // Cargo names a binary on stderr and the binary its tests on stdout: only one pipe keeps their order.
  const script = 'CARGO_TERM_QUIET=false exec cargo "$@" 2>&1';
  const child = runInstead('/bin/sh', ['-c', script, 'sh', ...words], ['inherit', 'pipe', 'inherit']);
  let isBuilding = true;
  eachLine(child.stdout, (raw) => {
    const message = isBuilding && parseJson(raw);
    if (message) {
      const { reason, executable, manifest_path: manifest, target, success } = message;
      if (reason === 'compiler-artifact') write({ target: { ...target, executable, manifest } });
      if (reason === 'compiler-message') for (const line of message.message.rendered.split('\n')) write({ line });
      if (reason === 'build-finished') write({ built: success });
      isBuilding = reason !== 'build-finished' || !success;
      if (wantsJson) process.stdout.write(raw);
      return;
    }
    const line = stripVTControlCharacters(raw.replaceAll('\x1b(B', '')).trimEnd();
    write({ line });
    (isBuilding || CARGOS_OWN.test(line) ? process.stderr : process.stdout).write(raw);
  });
  child.on('close', (code) => code !== null && write({ exit: code }));
}

const at = args.findIndex((arg, index) => !/^[-+]/.test(arg) && !/^(--color|--config|-Z)$/.test(args[index - 1] ?? ''));
const runsNoTests = args.some((arg) => /^(--no-run|--list|--help|-h)$/.test(arg));
if (/^t(est)?$/.test(args[at]) && !runsNoTests) recordTests(at);
else runInstead('cargo', args, 'inherit');
