import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const BIN = fileURLToPath(new URL('../dist/goal-loop.js', import.meta.url));
const RUNS = 41;
const TARGET = 1.5;
const STOP = { session_id: 'chat', hook_event_name: 'Stop', last_assistant_message: 'Done.' };
const TOOL = { session_id: 'chat', hook_event_name: 'PreToolUse', tool_name: 'Bash', tool_input: { command: 'ls' } };
const CASES = [
  { what: 'node -e 0', args: ['-e', '0'] },
  {
    what: 'hook stop, in a repository with an idle loop',
    args: [BIN, 'hook', 'stop', '--agent', 'claude'],
    payload: STOP,
  },
  {
    what: 'hook tool, in a repository with an idle loop',
    args: [BIN, 'hook', 'tool', '--agent', 'claude'],
    payload: TOOL,
  },
];

export default async function () {
  const cwd = mkdtempSync(join(tmpdir(), 'goal-loop-bench-'));
  const run = (program, args, input = '', PATH = undefined) =>
    execFileSync(program, args, { cwd, env: { HOME: cwd, PATH }, input });
  try {
    run('git', ['init', '-q'], '', process.env.PATH);
    run(
      process.execPath,
      [BIN, 'scaffold', '--project', 'x', '--goal', 'Finish', '--dod', 'test -f done'],
      '',
      process.env.PATH,
    );
    const times = CASES.map(() => []);
    for (let round = 0; round < RUNS; round++) {
      for (const [index, { args, payload }] of CASES.entries()) {
        const started = performance.now();
        run(process.execPath, args, JSON.stringify({ ...payload, cwd }));
        times[index].push(performance.now() - started);
      }
    }
    const [floor, ...medians] = times.map((list) => list.sort((a, b) => a - b)[RUNS >> 1]);
    return medians.map((measured, index) => ({
      what: CASES[index + 1].what,
      measured,
      floor,
      unit: 'ms',
      target: TARGET,
    }));
  } finally {
    rmSync(cwd, { recursive: true, force: true });
  }
}
