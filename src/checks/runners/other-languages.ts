import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { listIfPresent } from '../../system/files.ts';
import { packagePath } from '../../system/installation.ts';

/** Lets the reporters through to the tests that tox runs. */
const THROUGH_TOX = [
  'PYTHONPATH',
  'GOAL_LOOP_RECORDINGS',
  'GOAL_LOOP_TEST_COMMAND',
  'GOAL_LOOP_SELECTION',
  'GOAL_LOOP_LOADS',
];

/** The variables that load the reporters for Ruby and PHP, and under tox. Only a project that may need them gets them. */
export function otherLanguagesEnv(
  folder: string,
  command: string,
  cwd: string,
  given: (name: string) => string | undefined,
): NodeJS.ProcessEnv {
  const signs = [command, ...listIfPresent(cwd)].join(' ');
  const env: NodeJS.ProcessEnv = {};
  if (/\b(ruby|rake|rspec|rails|Gemfile|Rakefile)\b/.test(signs)) {
    // RUBYOPT has no quotes, and the package's own path may have a space.
    const preload = join(folder, 'preload.rb');
    writeFileSync(preload, `load '${packagePath('reporters', 'ruby', 'goal_loop.rb').replace(/['\\]/g, '\\$&')}'\n`);
    env.RUBYOPT = `${given('RUBYOPT') ?? ''} -r${preload}`.trim();
  }
  if (/\b(php|phpunit|pest|composer)\b/.test(signs)) {
    env.GOAL_LOOP_PHP = packagePath('reporters', 'php');
    // An empty entry stands for PHP's own folder.
    env.PHP_INI_SCAN_DIR = `${given('PHP_INI_SCAN_DIR') ?? ''}:${env.GOAL_LOOP_PHP}`;
  }
  if (/\btox\b/.test(signs)) {
    const override = `${signs.includes('tox.ini') || signs.includes('setup.cfg') ? 'testenv' : 'tool.tox.env_run_base'}.pass_env+=${THROUGH_TOX.join(',')}`;
    env.TOX_OVERRIDE = [given('TOX_OVERRIDE'), override].filter(Boolean).join(';');
  }
  return env;
}
