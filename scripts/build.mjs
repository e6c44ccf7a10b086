import { chmodSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const root = fileURLToPath(new URL('..', import.meta.url));
const dist = join(root, 'dist');

/** dist/ carries its libraries, so it must carry their licences too. */
function writeLicences(inputs) {
  const packages = new Set(inputs.flatMap((file) => file.match(/^.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? []));
  const notices = [...packages].sort().map((folder) => {
    const path = join(root, folder);
    const { name, version, license } = JSON.parse(readFileSync(join(path, 'package.json'), 'utf8'));
    const file = readdirSync(path).find((entry) => /^licen[cs]e/i.test(entry));
    return `${name} ${version} (${license})\n\n${file ? readFileSync(join(path, file), 'utf8') : ''}`;
  });
  writeFileSync(join(dist, 'THIRD-PARTY-LICENSES.txt'), notices.join(`\n${'-'.repeat(80)}\n`));
}

rmSync(dist, { recursive: true, force: true });
const shared = {
  absWorkingDir: root,
  bundle: true,
  // Libraries are built in, since Node takes longer to find their hundreds of files than most commands take to run.
  // These bring programs of their own.
  external: ['@temporalio/*', '@anthropic-ai/sandbox-runtime', '@vscode/tree-sitter-wasm'],
  // Its build for Node reads the environment at each token, which is a fifth of the time that a large board takes.
  alias: { yaml: './node_modules/yaml/browser/index.js' },
  mainFields: ['module', 'main'],
  platform: 'node',
  target: 'node20.19',
  logLevel: 'warning',
};

// What the bin loads lazily is named under `imports` in package.json. dist/package.json gives those names the built files.
const entryPoints = Object.values(JSON.parse(readFileSync(join(root, 'package.json'), 'utf8')).imports);

// The bin alone is CommonJS, since starting Node's ESM loader costs an idle hook a third of its time.
await build({
  ...shared,
  entryPoints: ['src/cli/main.ts'],
  outfile: join(dist, 'goal-loop.js'),
  format: 'cjs',
  external: ['#*'],
});
const chunks = { ...shared, entryNames: '[name]', outdir: join(dist, 'chunks'), format: 'esm' };
const program = await build({
  ...chunks,
  entryPoints,
  splitting: true,
  metafile: true,
  // For the libraries that are CommonJS.
  banner: {
    js: "import { createRequire as requireFor } from 'node:module'; const require = requireFor(import.meta.url);",
  },
});
// Temporal's worker needs these two as files.
await build({ ...chunks, entryPoints: ['src/runner/temporal/workflow.ts', 'src/runner/temporal/bundle-workflow.ts'] });
writeFileSync(join(dist, 'package.json'), JSON.stringify({ type: 'commonjs', imports: { '#*': './chunks/*.js' } }));
writeFileSync(join(dist, 'chunks/package.json'), '{ "type": "module" }\n');
const page = await build({
  absWorkingDir: root,
  entryPoints: ['index.html', 'icon.svg', 'main.tsx', 'main.css'].map((name) => `src/web/page/${name}`),
  outdir: join(dist, 'page'),
  loader: { '.html': 'copy', '.svg': 'copy' },
  bundle: true,
  minify: true,
  format: 'esm',
  target: ['chrome123', 'firefox121', 'safari17.5'],
  metafile: true,
  logLevel: 'warning',
});
chmodSync(join(dist, 'goal-loop.js'), 0o755);
writeLicences(Object.keys({ ...program.metafile.inputs, ...page.metafile.inputs }));
