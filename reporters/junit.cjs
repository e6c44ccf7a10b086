// Runs `bun test`, `ctest` or `cargo nextest run` so that it writes JUnit XML beside the recording, which names that file.
const { writeFileSync } = require('node:fs');
const { join } = require('node:path');
const { stripVTControlCharacters } = require('node:util');
const { folder, record, release } = require('./recording.cjs');
const { eachLine, runInstead } = require('./wrap.cjs');

const [program, ...args] = process.argv.slice(2);
const report = join(folder, `${process.pid}.xml`);
const has = (pattern) => args.some((arg) => pattern.test(arg));

function nextestArgs() {
  const settings = join(folder, `${process.pid}.toml`);
  writeFileSync(settings, `[profile.default.junit]\npath = ${JSON.stringify(report)}\n`);
  const goOn = has(/^--(no-)?fail-fast|^--max-fail/) ? [] : ['--no-fail-fast'];
  return args.toSpliced(2, 0, `--tool-config-file=goal-loop:${settings}`, ...goOn);
}

/** A report that the command asks for itself is read like any other. */
function bunArgs() {
  return has(/^--reporter/) ? args : args.toSpliced(1, 0, '--reporter=junit', `--reporter-outfile=${report}`);
}

const RUNNERS = {
  bun: ['bun test', bunArgs],
  cargo: ['cargo nextest', nextestArgs],
  ctest: ['ctest', () => ['--output-junit', report, ...args]],
};
const [runner, argsWithReport] = RUNNERS[program];
const write = record(runner, { report });
release();
const child = runInstead(program, argsWithReport(), ['inherit', 'inherit', 'pipe']);
eachLine(child.stderr, (line) => {
  write({ line: stripVTControlCharacters(line).trimEnd() });
  process.stderr.write(line);
});
