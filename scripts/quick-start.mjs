import { readFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { basename, join, relative } from 'node:path';

/**
 * Importing one of Node's own modules as ESM reads every lazy getter that it has, which loads streams, promises and
 * more. Taking it as CommonJS loads only what is used.
 */
export const plainBuiltins = {
  name: 'plain-builtins',
  setup(build) {
    build.onResolve({ filter: /^node:/ }, ({ path, importer, kind }) => {
      const ours = !importer.includes('node_modules') && kind === 'import-statement';
      return ours && isBuiltin(path) ? { path, namespace: 'builtin', sideEffects: false } : undefined;
    });
    build.onLoad({ filter: /./, namespace: 'builtin' }, async ({ path }) => {
      const names = Object.keys(await import(path)).filter((name) => name !== 'default');
      const from = `process.getBuiltinModule(${JSON.stringify(path)})`;
      return {
        contents: names.map((name) => `export const ${name} = /* @__PURE__ */ (() => ${from}.${name})();`).join('\n'),
      };
    });
  },
};

/** Leaves what the bin imports lazily to the chunks, and lists it in `entryPoints`. */
export function lazyChunks(entryPoints) {
  return {
    name: 'lazy-chunks',
    setup(build) {
      build.onResolve({ filter: /\.ts$/ }, ({ path, kind, resolveDir }) => {
        if (kind !== 'dynamic-import') return undefined;
        entryPoints[basename(path, '.ts')] = join(resolveDir, path);
        return { path: `./chunks/${basename(path, '.ts')}.js`, external: true };
      });
    },
  };
}

const isOurs = (path) => !path.includes('node_modules') && path.endsWith('.ts');

function importedBy(inputs, start) {
  const found = new Set(start);
  for (const file of found) {
    for (const { path, kind } of inputs[file].imports) if (kind === 'import-statement' && isOurs(path)) found.add(path);
  }
  return found;
}

/**
 * esbuild gives each set of commands that share a file a chunk of its own, and Node takes a millisecond for each chunk.
 * This has every command import all that `status` needs, which makes that one chunk. It reads an earlier build's metafile.
 */
export function oneCoreChunk({ inputs, outputs }, root) {
  const status = 'src/cli/commands/status.ts';
  const core = [...importedBy(inputs, [status])].filter((file) => file !== status);
  const entries = Object.values(outputs)
    .map(({ entryPoint }) => entryPoint)
    .filter((file) => file && isOurs(file) && !core.includes(file));
  const imports = core.map((file) => `import ${JSON.stringify(join(root, file))};`).join('');
  return {
    name: 'one-core-chunk',
    setup(build) {
      build.onLoad({ filter: /\.ts$/, namespace: 'file' }, ({ path }) =>
        entries.includes(relative(root, path))
          ? { contents: `${readFileSync(path, 'utf8')}\n${imports}`, loader: 'ts' }
          : undefined,
      );
    },
  };
}
