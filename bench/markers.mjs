import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { median } from './support.mjs';

const PACKAGE = fileURLToPath(new URL('..', import.meta.url));
const FILES = 10_000;
const RUNS = 11;
const MARKERS = 200;
const GREP = ['grep', '-n', '-I', '-w', '-E', 'TODO|FIXME|XXX|HACK'];
const ENTRY = `
  import { DEFAULT_DISCOVERY } from './src/config/settings.ts';
  import { findMarkers } from './src/checks/findings/markers.ts';
  const root = process.cwd();
  const found = await findMarkers({ root, dir: '.', anchor: root + '/.goal-loop/x', inGit: true }, DEFAULT_DISCOVERY);
  process.stdout.write(String(new Set(found.map(({ fingerprint }) => fingerprint)).size));
`;

function run(cwd, program, args) {
  return execFileSync(program, args, { cwd, env: { PATH: process.env.PATH }, encoding: 'utf8', maxBuffer: 1 << 28 });
}

/** Files of 60 lines and about 2 KB. Each marker is in a file of its own, which is the most work for their number. */
function makeProject(root) {
  for (let file = 0; file < FILES; file++) {
    const folder = join(root, `src/part${Math.floor(file / 100)}`);
    if (file % 100 === 0) mkdirSync(folder, { recursive: true });
    const functions = Array.from(
      { length: 12 },
      (_, n) =>
        `/** Looks up entry ${n} of table ${file}. */\nexport function find${n}(table, key) {\n  const entry = table.get('prefix-${n}-' + key);\n  return entry ? entry.value / ${n + 1} : undefined;\n}\n`,
    );
    if (file % (FILES / MARKERS) === 0) functions.splice(6, 0, `// TODO: cache table ${file}\n`);
    writeFileSync(join(folder, `file${file}.js`), functions.join(''));
  }
  run(root, 'git', ['init', '-q']);
  run(root, 'git', ['add', '-A']);
}

/** Bundled as scripts/build.mjs bundles the CLI. */
async function bundle(outdir) {
  await build({
    stdin: { contents: ENTRY, resolveDir: PACKAGE },
    outdir,
    outExtension: { '.js': '.mjs' },
    bundle: true,
    splitting: true,
    format: 'esm',
    platform: 'node',
    packages: 'external',
  });
  return join(outdir, 'stdin.mjs');
}

function time(work) {
  const started = performance.now();
  work();
  return performance.now() - started;
}

function measure(root, script) {
  makeProject(root);
  const discover = () => {
    const found = run(root, process.execPath, [script]);
    if (found !== String(MARKERS)) throw new Error(`Found ${found} of ${MARKERS} markers.`);
  };
  const grep = () => {
    run(root, 'git', GREP);
    run(root, process.execPath, ['-e', '0']);
  };
  const pairs = Array.from({ length: RUNS }, () => [time(discover), time(grep)]);
  return {
    what: `Marker discovery, 10,000 files, ${MARKERS} markers`,
    measured: median(pairs.map(([measured]) => measured)),
    floor: median(pairs.map(([, floor]) => floor)),
    unit: 'ms',
    target: 4,
  };
}

export default async function () {
  const scratch = mkdtempSync(join(tmpdir(), 'goal-loop-bench-'));
  try {
    symlinkSync(join(PACKAGE, 'node_modules'), join(scratch, 'node_modules'));
    return [measure(join(scratch, 'project'), await bundle(join(scratch, 'bundle')))];
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
