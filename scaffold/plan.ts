import { isAbsolute, posix, relative } from 'node:path';
import { defaultAgent } from '../src/agents/detect.ts';
import { DRAINED, DRAINED_LABEL, isBoardDrained } from '../src/cards/kinds.ts';
import { checkScripts, outwardStepOf } from '../src/checks/detect/check-scripts.ts';
import { detectCommands } from '../src/checks/detect/commands.ts';
import { Project } from '../src/checks/detect/project.ts';
import type { Criterion } from '../src/config/settings.ts';
import { isTestCommand } from '../src/config/test-command.ts';
import { isInside } from '../src/state/paths.ts';
import { Refusal } from '../src/system/errors.ts';
import { sourceWords } from './flags.ts';
import { whatMustPass } from './inputs.ts';
import type { ScaffoldOptions } from './options.ts';
import type { Workplace } from './place.ts';

/** What the documents will say. The settings have the keys and forms of the front matter. */
export interface Plan {
  goal: string;
  criteria: Criterion[];
  inferred: boolean;
  goalSettings: Record<string, unknown>;
  loopSettings: Record<string, unknown>;
}

/** What another tool's loop says. A flag beats it, and it beats what is detected. */
export interface Draft extends Partial<Plan> {
  verify?: string[];
  /** The plan has been read, and its tasks become cards. */
  hasTasks?: boolean | undefined;
}

function literalGlob(path: string): string {
  return path.replace(/[\\*?[\]{}()!+@|]/g, '\\$&');
}

/** A person writes a glob from where they stand; LOOP.md holds it from the root. */
function fromRoot(written: string, { cwd, root }: Workplace): string {
  const pattern = written.trim();
  if (pattern.startsWith(`${root}/`)) return pattern.slice(root.length + 1);
  if (/^\/.+\/[imsu]*$/s.test(pattern)) return pattern;
  if (pattern.startsWith('!')) return `!${fromRoot(pattern.slice(1), { cwd, root, inGit: true })}`;
  const dir = relative(root, cwd);
  const joined = pattern.startsWith(`${dir}/`) && dir ? pattern : posix.join(literalGlob(dir), pattern);
  if (isAbsolute(pattern) || !isInside(root, posix.join(root, joined))) {
    throw new Refusal(`${pattern} is outside ${root}. Give a glob inside it, such as "src/**".`);
  }
  return joined === '.' ? '**' : joined;
}

function unlessEmpty(items: string[]): string[] | undefined {
  return items.length > 0 ? [...new Set(items)] : undefined;
}

function scoreOf({ score, better, scoreGoal }: ScaffoldOptions): object | undefined {
  const goal = scoreGoal?.includes('%') ? scoreGoal.trim() : scoreGoal && Number(scoreGoal);
  return score ? { run: score, better: better?.toLowerCase(), goal } : undefined;
}

/** With none, the goal is planned first. */
function guessedCriteria(
  mustPass: 'tests' | 'checks' | undefined,
  tests: string | undefined,
  verify: string[],
): Criterion[] {
  return [
    ...(mustPass && tests ? [{ command: tests, label: 'the tests pass' }] : []),
    ...(mustPass === 'checks' ? verify.map((command) => ({ command, label: '' })) : []),
  ];
}

export function planLoop(options: ScaffoldOptions, place: Workplace, draft: Draft = {}): Plan {
  const project = new Project(place.cwd, place.root);
  const detected = detectCommands(place.cwd, place.root);
  const given = options.dod?.length
    ? [...new Set(options.dod.map((command) => command.trim()))].map((command) => ({ command, label: '' }))
    : undefined;
  const written = given ?? draft.criteria ?? [];
  const suites = [...written.map(({ command }) => command), ...(draft.verify ?? [])].filter(isTestCommand);
  const tests = options.tests?.trim() ?? suites.find((run) => run === detected.tests) ?? suites[0] ?? detected.tests;
  const guessed = written.length === 0 && !options.score;
  const build = detected.build && !outwardStepOf(project, detected.build) ? detected.build : undefined;
  const verify = options.verify?.length
    ? options.verify
    : (draft.verify ?? [detected.lint, detected.typecheck, build]).flatMap((run) =>
        run && run !== tests ? [run] : [],
      );
  const goal = (options.goal ?? draft.goal ?? '').replace(/\r\n?/g, '\n').trim();
  const own = guessed ? guessedCriteria(draft.hasTasks ? 'tests' : whatMustPass(goal), tests, verify) : written;
  const drains = draft.hasTasks && !own.some(({ command }) => isBoardDrained(command));
  const criteria = drains ? [...own, { command: DRAINED, label: DRAINED_LABEL }] : own;

  const target = (options.target ?? []).map((pattern) => fromRoot(pattern, place));
  const checks = [...criteria.map(({ command }) => command), ...verify, ...(tests ? [tests] : [])];
  const scripts = checkScripts(project, checks, options.score).map(literalGlob);
  const protect = (options.protect ?? []).map((pattern) => fromRoot(pattern, place));
  const { agent: draftAgent, ...draftSettings } = draft.loopSettings ?? {};
  const named = options.agentCmd
    ? { command: options.agentCmd }
    : options.acp
      ? { acp: options.acp }
      : options.agent?.toLowerCase();
  const agent = named ?? draftAgent ?? defaultAgent();
  return {
    goal,
    criteria,
    inferred: options.plan === undefined && !draft.hasTasks && (guessed || (!given && draft.inferred === true)),
    goalSettings: { ...draft.goalSettings, ...(options.discovery && { discovery: sourceWords(options.discovery) }) },
    loopSettings: {
      dir: relative(place.root, place.cwd) || '.',
      agent,
      sandbox: options.sandbox,
      reviewer: (typeof agent === 'string' || options.acp) && place.inGit ? 'finish' : undefined,
      tests: tests && (options.allowTestEdits ? { run: tests, allow_edits: true } : tests),
      verify: unlessEmpty(verify),
      score: scoreOf(options),
      target: unlessEmpty(target),
      // A script that the person names as the target is the work, whatever it is called.
      protect: unlessEmpty([...protect, ...scripts.filter((script) => !target.includes(script))]),
      ...draftSettings,
    },
  };
}
