#!/usr/bin/env node
import { version } from '../../package.json';

const argv = process.argv.slice(2);

if (argv.length === 1 && (argv[0] === '--version' || argv[0] === '-V')) {
  process.getBuiltinModule('node:fs').writeSync(1, `${version}\n`);
} else {
  const { runCli } = await import('./program.ts');
  process.exitCode = await runCli(argv, version);
}
