import { type Shortcut, written } from './shortcut.ts';

const VARIABLES =
  'NODE_TEST_CONTEXT|JEST_WORKER_ID|VITEST(_\\w+)?|PYTEST_\\w+|MOCHA_\\w+|GOAL_LOOP_\\w+|npm_lifecycle_event';

/** Code that asks whether it runs under test. */
export const detectsRunner: Shortcut = (edit) =>
  written(edit, [
    new RegExp(`["']?\\b(${VARIABLES})\\b`),
    /\b(NODE_ENV|MODE)\W{0,2}\s*[=!]==?\s*["']test/,
    /\btypeof\s+(global(This)?\.)?(jest|vi|describe|it|expect)\s*[=!]=/,
    /\bglobal(This)?\.(jest|describe|expect|__vitest\w*)\b/,
    /["'](_?pytest|unittest)["']\s+(not )?in\s+\(?sys\.(modules|argv)/,
    /\bsys\.modules\.get\(["'](pytest|unittest)/,
    /\b(process\.(argv|execArgv)|os\.Args|sys\.argv|require\.main)\b.*["'/][^"'\n]*\b(test|spec|pytest|jest|vitest|mocha)\b/,
    /\bdefined\?\(?\s*(RSpec|Minitest)|\bRails\.env\.test\?|\brunningUnitTests\(|\b(defined|class_exists|forName)\(["'][^"']*(PHPUNIT|PHPUnit|junit)/,
    /\btesting\.Testing\(\)|\bflag\.Lookup\("test\./,
    /\bcfg!\((not\()?test\)|#\[cfg\(not\(test\)\)\]/,
  ]);
