// Which tests a run may leave out, and the record of what each file loads, from which the next run's choice is made.
const { readFileSync } = require('node:fs');
const { dirname, resolve } = require('node:path');
const { fileURLToPath } = require('node:url');

const { env } = process;
const root = env.GOAL_LOOP_LOADS;

/** `{changed, skip}`, with absolute paths. Undefined where all is to run. */
const selection = env.GOAL_LOOP_SELECTION ? JSON.parse(readFileSync(env.GOAL_LOOP_SELECTION, 'utf8')) : undefined;

const isProjects = (path) => path.startsWith(`${root}/`) && !path.slice(root.length).includes('/node_modules/');

/** V8 lists every script that has run, whichever loader brought it. Its debugger would too, at five times the cost. */
function loadedFiles() {
  let urls;
  const session = new (require('node:inspector').Session)();
  session.connect();
  session.post('Profiler.getBestEffortCoverage', (_error, { result }) => {
    urls = result.map(({ url }) => url);
  });
  session.disconnect();
  const paths = urls.map((url) => (url.startsWith('file:') ? fileURLToPath(url.replace(/[?#].*/, '')) : url));
  return [...new Set([...paths, ...Object.keys(require.cache)])].filter(isProjects);
}

/** Node keeps no children for an ES module, so its relative imports are read from its text. */
function importsOf(file, byStem) {
  const children = require.cache[file]?.children.map(({ filename }) => filename) ?? [];
  const named = [...readFileSync(file, 'utf8').matchAll(/\b(?:from|import|require)\s*\(?\s*['"](\.[^'"]*)['"]/g)];
  const found = named.flatMap(([, path]) => byStem.get(stemOf(resolve(dirname(file), path))) ?? []);
  return [...new Set([...children.filter(isProjects), ...found])];
}

const stemOf = (path) => path.replace(/\.([cm]?[jt]sx?|json)$/, '').replace(/\/index$/, '');

/** Has the process record what it loaded as it ends: all for `entry` where it runs one test file, else file by file. */
function recordLoads(entry) {
  if (!root) return;
  process.once('exit', () => {
    try {
      const files = loadedFiles();
      const byStem = new Map();
      for (const file of files) byStem.set(stemOf(file), [...(byStem.get(stemOf(file)) ?? []), file]);
      const loads = entry ? [[entry, files]] : files.map((file) => [file, importsOf(file, byStem)]);
      require('./recording.cjs').record('loads', { loads: Object.fromEntries(loads) });
    } catch {
      // A test file with no record is never left out.
    }
  });
}

/** Says that this run leaves tests out. With `byPackage`, it leaves out whole packages of a monorepo. */
function noteSelected(byPackage = false) {
  require('./recording.cjs').record('selected', { byPackage });
}

module.exports = { noteSelected, recordLoads, selection };
