import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { inScratch, makeRepo, median } from './support.mjs';

const ROUNDS = 31;
const STOP = { hook_event_name: 'Stop', last_assistant_message: 'Done.' };
const TOOL = { hook_event_name: 'PreToolUse', tool_name: 'Bash', tool_input: { command: 'ls' } };
export const STATUS = { what: '`status`', args: ['status'], target: 12 };

/** Times each command in turn with `node -e 0`. */
export function startUpRows(repo, cases) {
  const rounds = Array.from({ length: ROUNDS }, () => [
    repo.time(process.execPath, ['-e', '0']).ms,
    ...cases.map(({ args, input }) => repo.cli(args, [0], input).ms),
  ]);
  const column = (index) => median(rounds.map((round) => round[index]));
  return cases.map(({ what, target }, index) => ({
    what: `${what}, against \`node -e 0\``,
    measured: column(index + 1),
    floor: column(0),
    unit: 'ms',
    target,
  }));
}

export default function startUp() {
  return inScratch((dir) => {
    const repo = makeRepo(dir);
    repo.scaffold('--dod', 'test -f done', '--agent-cmd', 'echo 1 > work.txt');
    repo.cli(['run', '--max-cycles', '1'], [4]);
    const hook = (name, payload) => ({
      what: `An idle \`hook ${name}\``,
      args: ['hook', name, '--agent', 'claude'],
      input: JSON.stringify({ ...payload, session_id: 'chat', cwd: dir }),
      target: 1.5,
    });
    const version = { what: '`--version`', args: ['--version'], target: 1.5 };
    const rows = startUpRows(repo, [version, hook('stop', STOP), hook('tool', TOOL), STATUS]);
    appendFileSync(join(dir, '.goal-loop/x/GOAL.md'), '\nAnd keep it short.\n');
    return [...rows, ...startUpRows(repo, [{ ...STATUS, what: '`status` after an edit of GOAL.md' }])];
  });
}
