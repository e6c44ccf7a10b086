import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratch, writeFiles } from '../support/repo.ts';

/** Each package's code gives its version. */
export const LOCAL_PACKAGES = [
  ['one', 1],
  ['one', 2],
  ['two', 1],
  ['old', 1],
];

/** What a command makes of these files. */
export function packed(files, command) {
  const dir = scratch();
  writeFiles(join(dir, 'package'), files);
  execFileSync('sh', ['-ec', command], { cwd: dir, stdio: 'pipe' });
  return readFileSync(join(dir, 'packed'));
}

export const tarball = (name, version, more = {}) =>
  packed(
    {
      'package.json': JSON.stringify({ name, version: `${version}.0.0`, ...more }),
      'index.js': `module.exports = ${version};`,
    },
    'tar czf packed package',
  );

export const tarballs = () =>
  Object.fromEntries(LOCAL_PACKAGES.map(([name, version]) => [`local/${name}-${version}.tgz`, tarball(name, version)]));

/** Prints the version of each package that can be loaded, and 0 for the others. */
export const SHOW_JS = `const version = (name) => { try { return require(name); } catch { return 0; } };
console.log(process.argv.slice(2).map((name) => name + '=' + version(name)).join(' '));
`;
