import { execFileSync } from 'node:child_process';
import { existsSync, lstatSync, mkdirSync, realpathSync, unlinkSync } from 'node:fs';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';

const root = realpathSync(fileURLToPath(new URL('..', import.meta.url)));

/*
 * `npm install -g <git URL>` prepares its temporary clone with `--global` still set. That leaves out the build's
 * tools, and makes the global package a link to the clone, which npm then deletes. Both are put right here.
 */
if (!existsSync(join(root, 'node_modules/esbuild'))) {
  const local = ['--global=false', '--location=project', `--prefix=${root}`];
  execFileSync('npm', ['ci', '--ignore-scripts', '--include=dev', '--no-audit', ...local], {
    cwd: root,
    stdio: 'inherit',
  });
}

const installed = join(process.env.npm_config_global_prefix ?? root, 'lib/node_modules/goal-loop');
const linksHere = existsSync(installed) && lstatSync(installed).isSymbolicLink() && realpathSync(installed) === root;
// npm sets this while it is still inside its own install of the clone, and needs the link until that is over.
if (linksHere && basename(root).startsWith('git-clone') && !process.env._PACOTE_NO_PREPARE_) {
  unlinkSync(installed);
  mkdirSync(installed);
}

await import('./build.mjs');
