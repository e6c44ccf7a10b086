import { simpleCommands } from './shell.ts';

const LAUNCHER =
  /^(env|timeout \S+|(npx|bunx)( -\S+)*|(npm|pnpm|yarn|bundle) exec( --)?|(uv|poetry|pipenv) run|c8|nyc) /;
const TEST_COMMANDS = [
  /^(npm|pnpm|yarn|bun)( -\S+( \S+)?)*( run(-script)?)? (t|tests?(:\S+)?)( |$)/,
  /^((pnpm|yarn|python[\d.]* -m) )?(vitest|jest|mocha|ava|tap|tape|pytest(-3)?|unittest|tox|rspec|phpunit|pest|bats|ctest)( |$)/,
  /^(python[\d.]* )?(\S+\/)?manage\.py test( |$)/,
  /^(node|tsx)( \S+)* --test( |$)/,
  /^(go|cargo|deno|dotnet|mix|swift|mvnw?|gradlew?|playwright)( [-+]\S+| clean\w*)* (test|nextest)( |$)/,
  /^(rake|rails|composer|php artisan) (test|spec)( |$)/,
  /^make( -\S+)* tests?( |$)/,
];

/** Whether the shell command runs a test suite. */
export function isTestCommand(command: string): boolean {
  return simpleCommands(command).some(({ words: [program = '', ...args] }) => {
    let line = [program.replace(/.*\//, ''), ...args].join(' ');
    while (LAUNCHER.test(line)) line = line.replace(LAUNCHER, '').replace(/^(\w+=\S* )+/, '');
    return TEST_COMMANDS.some((pattern) => pattern.test(line));
  });
}
