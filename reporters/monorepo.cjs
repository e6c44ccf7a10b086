// turbo and nx replay a cached task's output and start no runner, so their caches are passed over for the test command.
const { existsSync } = require('node:fs');
const { dirname, join, relative } = require('node:path');
const { noteSelected, selection } = require('./selection.cjs');

const { argv, env } = process;
const has = (pattern) => argv.slice(2).some((arg) => pattern.test(arg));

function addArgs(...args) {
  argv.splice(argv.includes('--') ? argv.indexOf('--') : argv.length, 0, ...args);
}

function packageOf(path) {
  const folder = dirname(path);
  return existsSync(join(folder, 'package.json')) || folder === path ? folder : packageOf(folder);
}

/** A package may be reached through its build, which no runner inside another can follow. So each runs whole. */
function selectPackages(select) {
  delete env.GOAL_LOOP_SELECTION;
  const paths = selection?.changed.map((path) => relative(process.cwd(), path));
  if (paths?.every((path) => !/^\.\.|,/.test(path)) && select(paths)) noteSelected(true);
}

function turbo() {
  if (!has(/^--(force|cache|no-cache|remote-only)\b/)) env.TURBO_FORCE = 'true';
  // One red package would otherwise cut the others' tests short.
  if (!has(/^--continue/)) addArgs('--continue');
  selectPackages(() => {
    const folders = selection.changed.map((path) => relative(process.cwd(), packageOf(path)));
    if (has(/^(-F|--filter|--affected)|#/) || folders.some((folder) => /^(\.\.|$)/.test(folder))) return false;
    addArgs(...[...new Set(folders)].map((folder) => `--filter=...{./${folder}}`));
    return true;
  });
}

function nx() {
  env.NX_SKIP_NX_CACHE = 'true';
  selectPackages((paths) => {
    if (argv[2] !== 'run-many' || has(/^(-p|--projects?)\b/)) return false;
    argv.splice(2, argv.length, 'affected', ...argv.slice(3).filter((arg) => arg !== '--all'));
    addArgs(`--files=${paths.join(',')}`);
    return true;
  });
}

module.exports = { nx, turbo };
