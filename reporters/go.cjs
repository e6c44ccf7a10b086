// Runs `go test -json` in place of `go test`, records the events, and prints what go would have printed.
const { spawnSync } = require('node:child_process');
const { dirname, resolve } = require('node:path');
const { record, release } = require('./recording.cjs');
const { noteSelected, selection } = require('./selection.cjs');
const { eachLine, parseJson, runInstead } = require('./wrap.cjs');

const args = process.argv.slice(2);
const flags = [...(process.env.GOFLAGS ?? '').split(' '), ...args];
const has = (names) => flags.some((arg) => new RegExp(`^--?(test\\.)?(${names})(=(?!false)|$)`).test(arg));

/** Without -v, go shows a test's output only if it fails. */
function quietPrinter() {
  const held = new Map();
  return ({ Action, Package, Test, Output }) => {
    const key = `${Package} ${Test}`;
    if (Output && !/^(=== |PASS\n)/.test(Output)) {
      if (Test) held.set(key, (held.get(key) ?? '') + Output);
      else process.stdout.write(Output);
    }
    if (Action === 'pass' || Action === 'skip') held.delete(key);
    if (Action !== 'fail') return;
    for (const [other, text] of held) {
      if (Test ? other !== key : !other.startsWith(`${Package} `)) continue;
      process.stdout.write(text);
      held.delete(other);
    }
  };
}

/** The arguments, with only the packages whose tests are built from a changed file in the place of `./...`. */
function withAffectedPackages(rest, cwd) {
  const isPattern = (arg, index) =>
    arg.endsWith('/...') && !arg.startsWith('-') && !/^--?coverpkg$/.test(rest[index - 1]);
  const patterns = rest.filter(isPattern);
  if (!selection?.changed.every((path) => path.endsWith('.go')) || patterns.length === 0) return rest;
  const tags = rest.filter((arg, index) => /^--?tags(=|$)/.test(arg) || /^--?tags$/.test(rest[index - 1]));
  const format = '{{.ImportPath}}\t{{.Dir}}\t{{.DepOnly}}\t{{join .Deps "\t"}}';
  const listed = spawnSync('go', ['list', '-e', '-test', '-deps', ...tags, '-f', format, ...patterns], {
    cwd,
    encoding: 'utf8',
    maxBuffer: 1 << 28,
  });
  if (listed.status !== 0) return rest;
  const rows = listed.stdout
    .trim()
    .split('\n')
    .map((row) => row.split('\t').map((word) => word.replace(/ \[\S+\]$/, '')));
  const folders = (paths) => new Set(paths.map(dirname));
  const [touched, rebuilt] = [
    folders(selection.changed),
    folders(selection.changed.filter((path) => !path.endsWith('_test.go'))),
  ];
  const changed = new Set(rows.filter(([, folder]) => rebuilt.has(folder)).map(([name]) => name));
  const affected = rows.filter(
    ([, folder, isDependency, ...needs]) =>
      isDependency === 'false' && (touched.has(folder) || needs.some((name) => changed.has(name))),
  );
  const names = [...new Set(affected.map(([, folder]) => folder))];
  if (names.length === 0) return rest;
  noteSelected();
  const first = rest.findIndex(isPattern);
  return rest.flatMap((arg, index) => (index === first ? names : isPattern(arg, index) ? [] : [arg]));
}

function recordTests(rest, cwd) {
  const write = record('go test', { cwd, args: rest });
  release();
  const before = args.slice(0, args.length - rest.length);
  const child = runInstead('go', [...before, '-json', ...withAffectedPackages(rest, cwd)], ['inherit', 'pipe', 'pipe']);
  const wantsJson = has('json');
  const print = has('v|bench|fuzz') ? ({ Output }) => Output && process.stdout.write(Output) : quietPrinter();
  eachLine(child.stdout, (line) => {
    const event = parseJson(line);
    write(event ?? { Action: 'text', Output: line });
    if (wantsJson || !event) process.stdout.write(line);
    else if (event.Action === 'build-output') process.stderr.write(event.Output);
    else print(event);
  });
  eachLine(child.stderr, (line) => {
    write({ Action: 'build-output', Output: line });
    process.stderr.write(line);
  });
  child.on('close', (code) => code !== null && write({ Action: 'exit', Code: code }));
}

// -C comes before or straight after the subcommand.
const chdir = args.slice(0, 2).findIndex((arg) => /^-C(=|$)/.test(arg));
const width = args[chdir] === '-C' ? 2 : 1;
const [subcommand, ...rest] = chdir < 0 ? args : args.toSpliced(chdir, width);
const folder = chdir < 0 ? '.' : args[chdir + width - 1]?.replace(/^-C=/, '');
if (subcommand === 'test' && !has('c|n|h|help|list')) recordTests(rest, resolve(folder));
else runInstead('go', args, 'inherit');
