import { execFileSync } from 'node:child_process';

export default function build() {
  // .ci/run builds once for all of its suites.
  if (!process.env.DIST_IS_BUILT) execFileSync(process.execPath, ['scripts/build.mjs'], { stdio: 'inherit' });
}
