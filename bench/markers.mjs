import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { median } from './support.mjs';

const FILES = 10_000;
const RUNS = 11;
const CASES = [
  { markers: 200, target: 2 },
  // Here half of all files are read a second time and parsed, on one core, which the floor does not do.
  { markers: 5000, target: 4 },
];
const GREP = ['grep', '-n', '-I', '-w', '-E', 'TODO|FIXME|XXX|HACK'];
const ENTRY = `
  import { DEFAULT_DISCOVERY } from './src/anchor/settings.ts';
  import { findMarkers } from './src/discovery/markers.ts';
  const root = process.cwd();
  const found = await findMarkers({ root, dir: '.', anchor: root + '/.goal-loop/x', inGit: true }, DEFAULT_DISCOVERY);
  process.stdout.write(String(new Set(found.map(({ fingerprint }) => fingerprint)).size));
`;

function run(cwd, program, args) {
  return execFileSync(program, args, { cwd, env: { PATH: process.env.PATH }, encoding: 'utf8', maxBuffer: 1 << 28 });
}

/** Files of 60 lines and about 2 KB. Each marker is in a file of its own, which is the most work for their number. */
function makeProject(root, markers) {
  for (let file = 0; file < FILES; file++) {
    const folder = join(root, `src/part${Math.floor(file / 100)}`);
    if (file % 100 === 0) mkdirSync(folder, { recursive: true });
    const functions = Array.from(
      { length: 12 },
      (_, n) =>
        `/** Looks up entry ${n} of table ${file}. */\nexport function find${n}(table, key) {\n  const entry = table.get('prefix-${n}-' + key);\n  return entry ? entry.value / ${n + 1} : undefined;\n}\n`,
    );
    if (file % (FILES / markers) === 0) functions.splice(6, 0, `// TODO: cache table ${file}\n`);
    writeFileSync(join(folder, `file${file}.js`), functions.join(''));
  }
  run(root, 'git', ['init', '-q']);
  run(root, 'git', ['add', '-A']);
}

/** Bundled as scripts/build.mjs bundles the CLI. */
async function bundle(outdir) {
  await build({
    stdin: { contents: ENTRY, resolveDir: fileURLToPath(new URL('..', import.meta.url)) },
    outdir,
    outExtension: { '.js': '.mjs' },
    bundle: true,
    splitting: true,
    format: 'esm',
    platform: 'node',
    mainFields: ['module', 'main'],
    banner: { js: "const require = process.getBuiltinModule('node:module').createRequire(import.meta.url);" },
  });
  return join(outdir, 'stdin.mjs');
}

function time(work) {
  const started = performance.now();
  work();
  return performance.now() - started;
}

function measure(root, script, { markers, target }) {
  makeProject(root, markers);
  const discover = () => {
    const found = run(root, process.execPath, [script]);
    if (found !== String(markers)) throw new Error(`Found ${found} of ${markers} markers.`);
  };
  const grep = () => {
    run(root, 'git', GREP);
    run(root, process.execPath, ['-e', '0']);
  };
  const pairs = Array.from({ length: RUNS }, () => [time(discover), time(grep)]);
  return {
    what: `Marker discovery, 10,000 files, ${markers.toLocaleString('en')} markers`,
    measured: median(pairs.map(([measured]) => measured)),
    floor: median(pairs.map(([, floor]) => floor)),
    unit: 'ms',
    target,
  };
}

export default async function () {
  const scratch = mkdtempSync(join(tmpdir(), 'goal-loop-bench-'));
  try {
    const script = await bundle(join(scratch, 'bundle'));
    return CASES.map((each) => measure(join(scratch, `project-${each.markers}`), script, each));
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
