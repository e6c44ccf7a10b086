import { commandsBehind, outwardStepOf } from '../src/checks/detect/check-scripts.ts';
import { detectCommands } from '../src/checks/detect/commands.ts';
import type { Project } from '../src/checks/detect/project.ts';
import type { FrozenSettings } from '../src/config/settings.ts';
import { codeSpan, oneLine, shellWord } from '../src/system/text.ts';

/** A runner that is read, a report that is, or a tool that runs the scripts of other packages. */
const IS_READ =
  /\b(vitest|jest|mocha|tape?|ava|playwright|pytest|unittest|manage\.py|nextest|bats|prove|junit|mvnw?|gradlew?|turbo|nx|lerna|borp|react-scripts|run-[sp]|npm-run-all|concurrently)\b|--test\b|\b(go|cargo|bun)\b.* t(est)?\b|--(workspaces?|recursive|filter)\b|\b(npm|pnpm|yarn) .*(-r|-ws?|workspaces)\b|\.xml\b|\bnode .*test/i;

const PICKS_BY_GIT = /\bnx affected\b|\s--(affected|changed|changedSince|onlyChanged|only-changed|since)(?![\w-])/;

/** What the loop will not see of this project, each with what to do about it. */
export function limitsOf(project: Project, { settings: { tests, verify }, discovery }: FrozenSettings): string[] {
  const { lint = '' } = project.packageFile()?.scripts ?? {};
  const lines = tests ? commandsBehind(project, tests.run) : [];
  const isUnread = tests && discovery.junit.length === 0 && !lines.some((line) => IS_READ.test(line));
  const picking = lines.find((line) => PICKS_BY_GIT.test(line));
  const isLeftOut = /\s--(fix|write|apply)(\s|$)/.test(lint) && !verify.some((command) => /lint/.test(command));
  const { build } = detectCommands(project.cwd, project.root);
  const outward = build && !verify.includes(build) && outwardStepOf(project, build);
  return [
    outward &&
      `${codeSpan(build)} is not among the checks, since it runs ${codeSpan(oneLine(outward, 80))}, which may reach beyond a copy of the project. To check the build, add a command that only builds to \`verify\` in LOOP.md.`,
    isUnread &&
      `goal-loop knows no test runner in ${codeSpan(oneLine(tests.run))}, so it is judged by its exit code alone, and failing tests get no cards. Have it print TAP or write JUnit XML: see docs/test-runners.md in goal-loop.`,
    picking &&
      `${codeSpan(oneLine(picking))} runs only the tests of what git shows as changed, so it can pass while tests are red. Give --tests and --dod a command that runs them all: goal-loop picks the affected ones itself.`,
    isLeftOut &&
      `The lint script rewrites files, so it is not among the checks. Add a lint:check script that does not, or give --verify ${shellWord(`npx ${lint.replace(/\s--(fix|write|apply)(?=\s|$)/g, '')}`)}.`,
  ].flatMap((limit) => limit || []);
}
