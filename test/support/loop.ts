import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { makeRepo, writeFiles } from './repo.ts';

/** A broken sum.js and one failing test. */
export const BROKEN_SUM = {
  'package.json': '{ "type": "module", "scripts": { "test": "node --test" } }\n',
  'sum.js': 'export const sum = (a, b) => a - b;\n',
  'sum.test.js': `import assert from 'node:assert';
import test from 'node:test';
import { sum } from './sum.js';

test('adds', () => assert.equal(sum(2, 3), 5));
`,
};

export const FIX_SUM = "echo 'export const sum = (a, b) => a + b;' > sum.js";

/** A line of an agent's script that ends its reply with this report. */
export const says = (report) => `cat <<'REPORT'\n${JSON.stringify(report)}\nREPORT`;

/** An agent's script with one step a call, in order. Calls past the last do nothing. */
export const steps = (...scripts) =>
  `case $CALL in\n${scripts.map((script, index) => `${index + 1})\n${script}\n;;`).join('\n')}\nesac`;

/** A repository with the loop `x` scaffolded in it. */
export async function makeLoop(files: object = BROKEN_SUM, flags = ['--dod', 'node --test'], options = {}) {
  const repo = makeRepo(files, options);
  const made = await repo.cli('scaffold', '--project', 'x', '--goal', 'Get the checks green', ...flags);
  expect(made.code, made.output).toBe(0);
  return drive(repo, options);
}

/**
 * Adds what a test needs to drive a repository's loop `x`. `agent(script)` gives the flags for a scripted agent: a shell
 * script that has the number of its call in $CALL, its brief in the file $BRIEF, and a folder outside the repository in $OUT.
 * With `inCheckout` it works in the checkout, unless a later flag says otherwise.
 */
export function drive(repo: ReturnType<typeof makeRepo>, { inCheckout = false } = {}) {
  const briefs = join(repo.outside, 'briefs');
  const agent = (script) => {
    const prelude = `OUT='${repo.outside}'; mkdir -p "$OUT/briefs"; CALL=1
until (set -C; : > "$OUT/briefs/$CALL") 2>/dev/null; do CALL=$((CALL + 1)); done
BRIEF="$OUT/briefs/$CALL"; cat > "$BRIEF"`;
    writeFiles(repo.outside, { 'agent.sh': `${prelude}\n${script}\n` });
    return ['--agent-cmd', `sh '${join(repo.outside, 'agent.sh')}'`, ...(inCheckout ? ['--no-worktree'] : [])];
  };
  const events = async () =>
    (await repo.cli('log', '--json')).stdout
      .split('\n')
      .filter(Boolean)
      .map((line) => JSON.parse(line));
  return {
    ...repo,
    anchor: repo.path('.goal-loop/x'),
    agent,
    run: (script, ...more) => repo.cli('run', ...agent(script), ...more),
    calls: () => (existsSync(briefs) ? readdirSync(briefs).length : 0),
    brief: (call) => readFileSync(join(briefs, `${call}`), 'utf8'),
    events,
    cycles: async () => (await events()).filter(({ type }) => type === 'cycle'),
    /** A file as the loop's branch has it, or undefined. */
    landed: (path) =>
      repo.git('ls-tree', 'goal-loop/x', '--', path) ? `${repo.git('show', `goal-loop/x:${path}`)}\n` : undefined,
    /** Does something as the person would, on the loop's branch, and goes back to theirs. */
    onBranch(act) {
      const from = repo.git('branch', '--show-current');
      repo.git('switch', '-q', 'goal-loop/x');
      act();
      repo.git('switch', '-q', from);
    },
    status: () => repo.json('status'),
    cards: () => repo.json('board', 'list'),
    /** Adds lines of YAML to LOOP.md's front matter. */
    set: (yaml) =>
      repo.write({
        '.goal-loop/x/LOOP.md': repo.read('.goal-loop/x/LOOP.md').replace('---\n', () => `---\n${yaml}\n`),
      }),
  };
}
