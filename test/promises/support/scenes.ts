import { execFileSync, spawnSync } from 'node:child_process';
import { makeRepo } from '../../support/repo.ts';

/** Runs a script in a repository as the person would, and returns what it printed. */
export const sh = (repo, script) =>
  execFileSync('sh', ['-c', script], { cwd: repo.dir, env: repo.env, encoding: 'utf8', stdio: 'pipe' }).trim();

export function clonePasses(loop, check) {
  const clone = 'rm -rf ../clone; git clone -q --recurse-submodules -b goal-loop/x . ../clone';
  return spawnSync('sh', ['-c', `${clone} && cd ../clone && ${check}`], { cwd: loop.dir, env: loop.env }).status === 0;
}

/** Gives a repository the submodule `lib`, whose file `v` says broken. */
export function addSubmodule(loop) {
  const lib = makeRepo({ v: 'broken\n' }, { name: 'lib' });
  sh(loop, `git config --global protocol.file.allow always; git submodule -q add ${lib.dir} lib; git commit -qm Lib`);
}

/** Commits on main, and leaves the checkout where it was. */
export function commitOnMain(loop, files) {
  const here = loop.git('branch', '--show-current');
  loop.git('switch', '-q', 'main');
  loop.write(files);
  loop.git('add', ...Object.keys(files));
  loop.git('commit', '-qm', 'Theirs');
  loop.git('switch', '-q', here);
}
