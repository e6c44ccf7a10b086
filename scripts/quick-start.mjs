import { readFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { join, relative } from 'node:path';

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
  const [main, program, status] = ['main', 'program', 'commands/status'].map((name) => `src/cli/${name}.ts`);
  const core = [...importedBy(inputs, [status])].filter((file) => file !== status);
  // What the entry point answers by itself must not wait for the core.
  const early = [main, ...inputs[main].imports.map(({ path }) => path).filter((path) => path !== program)];
  const entries = Object.values(outputs)
    .map(({ entryPoint }) => entryPoint)
    .filter((file) => file && isOurs(file) && !early.includes(file) && !core.includes(file));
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
