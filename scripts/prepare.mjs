import { execFileSync } from 'node:child_process';
import { copyFileSync, existsSync, lstatSync, mkdirSync, realpathSync, rmSync, unlinkSync } from 'node:fs';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';

const root = realpathSync(fileURLToPath(new URL('..', import.meta.url)));

function installInto(folder, ...command) {
  const local = ['--global=false', '--location=project', `--prefix=${folder}`];
  rmSync(join(folder, 'node_modules'), { recursive: true, force: true, maxRetries: 10 });
  execFileSync('npm', [...command, '--ignore-scripts', '--no-audit', ...local], { cwd: folder, stdio: 'inherit' });
}

/*
 * `npm install -g <git URL>` prepares its temporary clone with `--global` still set. That leaves out the build's
 * tools, and replaces the global package, with the dependencies that npm is unpacking there, by a link to the clone,
 * which npm then deletes. All three are put right here.
 */
const installed = join(process.env.npm_config_global_prefix ?? root, 'lib/node_modules/goal-loop');
const linksHere = existsSync(installed) && lstatSync(installed).isSymbolicLink() && realpathSync(installed) === root;
const isGlobalClone = linksHere && basename(root).startsWith('git-clone');
// npm sets this while it is still inside its own install of the clone. It needs the link until that is over, and then runs this again.
if (isGlobalClone && process.env._PACOTE_NO_PREPARE_) process.exit(0);

if (isGlobalClone) {
  unlinkSync(installed);
  mkdirSync(installed);
}
if (!existsSync(join(root, 'node_modules/esbuild'))) installInto(root, 'ci', '--include=dev');
await import('./build.mjs');
if (isGlobalClone) {
  copyFileSync(join(root, 'package.json'), join(installed, 'package.json'));
  installInto(installed, 'install', '--omit=dev', '--no-package-lock');
}
