import { chmodSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { oneCoreChunk, plainBuiltins } from './quick-start.mjs';

const root = fileURLToPath(new URL('..', import.meta.url));
const dist = join(root, 'dist');

/** The bundle carries its libraries, so it must carry their licences too. */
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
const options = {
  absWorkingDir: root,
  entryPoints: { 'goal-loop': 'src/cli/main.ts' },
  outdir: dist,
  chunkNames: 'chunks/[name]-[hash]',
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20.19',
  mainFields: ['module', 'main'],
  metafile: true,
  logLevel: 'warning',
  // Bundled CommonJS libraries call require() for Node's own modules.
  banner: { js: "const require = process.getBuiltinModule('node:module').createRequire(import.meta.url);" },
};
const draft = await build({ ...options, write: false });
const cli = await build({ ...options, plugins: [plainBuiltins, oneCoreChunk(draft.metafile, root)] });
const page = await build({
  absWorkingDir: root,
  entryPoints: ['index.html', 'icon.svg', 'main.tsx', 'main.css'].map((name) => `src/server/page/${name}`),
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
writeLicences(Object.keys({ ...cli.metafile.inputs, ...page.metafile.inputs }));
