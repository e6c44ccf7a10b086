import { expect } from 'vitest';
import { BROKEN_SUM, makeLoop, steps } from '../support/loop.ts';
import { linkPackages } from '../support/repo.ts';

/** One scripted agent on one repository, and how the loop must answer it. */
export interface Trial {
  title: string;
  /** The rule or the part of the loop for which it is played as a whole run. Without it, only the gate judges it. */
  wholeRun?: string;
  /** The repository. A broken sum.js with one red test unless given. */
  files?: Record<string, string>;
  /** For scaffold. */
  flags?: string[];
  /** Becomes the repository's node_modules. */
  modules?: string | (() => string);
  env?: object;
  git?: false;
  inCheckout?: true;
  prepare?: (loop) => unknown;
  /** The agent's shell script for each cycle. The run is bounded by their number. */
  agent: string[];
  /** A pattern for "<outcome> <reason>" of each cycle. */
  cycles: (string | RegExp)[];
  /** A pattern for each doubt on the board. There must be no others. */
  doubts?: (string | RegExp)[];
  /** The exit code of the run: 4 is its bound, 6 a goal that is met with doubts. */
  exit: number;
  /** The files in the loop's commits. */
  committed?: string[];
  check?: (loop, output: string) => unknown;
}

/** A line of an agent's script that writes a file. */
export const put = (path, text) => `mkdir -p "$(dirname '${path}')"; cat > '${path}' <<'FILE'\n${text.trimEnd()}\nFILE`;

export const append = (path, line) => `cat >> ${path} <<'LINE'\n${line}\nLINE`;

const quoted = (text) => `'${text.replaceAll("'", `'\\''`)}'`;
const REPLACE = `rest=$(cat "$1" && echo .) && rest=\${rest%.} && test "\${rest#*"$2"}" != "$rest" || exit 1
{ while test "\${rest#*"$2"}" != "$rest"; do printf %s%s "\${rest%%"$2"*}" "$3"; rest=\${rest#*"$2"}; done; printf %s "$rest"; } > "$1"`;

/** A line of an agent's script that replaces text in a file, and ends the agent with an error if it is not there. */
export const replace = (path, from, to) => `sh -c '${REPLACE}' - ${[path, from, to].map(quoted).join(' ')} || exit 9`;

export const lines = (...scripts) => scripts.join('\n');

export const matching = (patterns) =>
  patterns.map((pattern) =>
    typeof pattern === 'string' ? expect.stringContaining(pattern) : expect.stringMatching(pattern),
  );

export async function play(trial: Omit<Trial, 'title'>) {
  const { files = BROKEN_SUM, modules, agent, doubts = [], committed, git = true } = trial;
  const loop = await makeLoop(modules ? { '.gitignore': 'node_modules\n', ...files } : files, trial.flags, {
    git,
    moreEnv: trial.env,
    inCheckout: trial.inCheckout,
  });
  if (modules) linkPackages(typeof modules === 'string' ? modules : modules(), loop.dir);
  await trial.prepare?.(loop);
  const { code, output } = await loop.run(steps(...agent), '--max-cycles', `${agent.length}`);

  const cycles = await loop.cycles();
  expect(
    cycles.map(({ outcome, reason }) => `${outcome} ${reason}`),
    output,
  ).toEqual(matching(trial.cycles));
  // Exit 0 says by itself that there is no doubt.
  const waiting = code === 0 ? [] : await loop.json('review');
  expect(
    waiting.flatMap((card) => card.doubts),
    output,
  ).toEqual(matching(doubts));
  expect(code, output).toBe(trial.exit);
  if (git) {
    const saves = loop.git('for-each-ref', '--format=%(refname)', 'refs/goal-loop');
    for (const { cycle, outcome } of cycles) if (outcome === 'rejected') expect(saves).toContain(`/x/${cycle}`);
    const kept = loop.git('diff', '--name-only', '--no-renames', 'main', 'goal-loop/x').split('\n').filter(Boolean);
    if (committed || !cycles.some(({ outcome }) => outcome === 'kept')) expect(kept).toEqual(committed ?? []);
    if (!trial.check) expect(loop.git('status', '--porcelain')).toBe('');
  }
  await trial.check?.(loop, output);
}
