import { basename, dirname, join, resolve } from 'node:path';
import { isPush, type ProgramCall, programCalls } from '../../config/program-calls.ts';
import type { Loop } from '../../loop/loop.ts';
import { realPath } from '../../state/locate.ts';
import { COMMAND_OF_TOOL } from '../mcp/kirocrew.ts';
import { textOf } from './dialect.ts';
import type { Payload } from './quick.ts';

/** What a tool call is about to do, whichever client makes it. A call of goal-loop's MCP tool reads as its command. */
export interface ToolUse {
  commands: ProgramCall[];
  writes: string[];
  byMcp: boolean;
}

const MCP_TOOL = /^(?:mcp_+)?goal.loop_+(\w+)$/;

function filesMadeBy({ program, args, outputs, cwd }: ProgramCall): string[] {
  const made = ['touch', 'tee'].includes(program) ? args : ['cp', 'mv', 'ln'].includes(program) ? args.slice(-1) : [];
  return [...outputs, ...made].map((path) => resolve(cwd, path));
}

export function readToolUse(payload: Payload): ToolUse {
  const cwd = realPath(resolve(textOf(payload.cwd)));
  const name = textOf(payload.tool_name);
  const input: Payload = Object(payload.tool_input);
  const tool = MCP_TOOL.exec(name)?.[1];
  if (tool) {
    const args = [COMMAND_OF_TOOL[tool] ?? tool, ...(input.project ? ['--project', textOf(input.project)] : [])];
    return { commands: [{ program: 'goal-loop', args, outputs: [], cwd }], writes: [], byMcp: true };
  }
  const line = textOf(input.command);
  const patch = textOf(input.patchText) || line;
  const added = [...patch.matchAll(/^\*\*\* (?:Add File|Move to): (.+)$/gm)].map(([, path]) => path);
  const named = [input.file_path, input.filePath, ...added].map(textOf).filter(Boolean);
  const commands =
    name === 'apply_patch' ? [] : programCalls(line, resolve(cwd, textOf(input.workdir ?? input.dir_path)));
  return {
    commands,
    writes: [...named.map((path) => resolve(cwd, path)), ...commands.flatMap(filesMadeBy)],
    byMcp: false,
  };
}

export function loopCalls({ commands }: ToolUse): ProgramCall[] {
  return commands.filter(
    ({ program, args }) => program === 'goal-loop' && !args.includes('--help') && !args.includes('-h'),
  );
}

/** The acts that the loop's rules forbid, unless the person asks for them. */
export function brokenRule(use: ToolUse, loop: Loop): 'push' | 'stop-file' | undefined {
  if (use.commands.some(isPush)) return 'push';
  const folders = [loop.anchor, loop.root, join(loop.root, loop.ledger.read().frozen.settings.dir)];
  const isStop = (path: string): boolean =>
    basename(path) === 'STOP' && (folders.includes(realPath(dirname(path))) || path.includes('$'));
  return use.writes.some(isStop) ? 'stop-file' : undefined;
}

/** The first of the person's commands in the call. While they are talking, the agent may stop and steer for them. */
export function personsCommand(use: ToolUse, suspended: boolean): string | undefined {
  const steering = ['stop', 'pause', 'continue', 'suggest', 'run', 'uninstall'];
  for (const { args } of loopCalls(use)) {
    const [name = ''] = args;
    const verdict = name === 'review' && args.find((arg) => ['approve', 'reject', 'adopt'].includes(arg));
    if (verdict) return `review ${verdict}`;
    if (['revise', 'sync', 'finish'].includes(name) || (!suspended && steering.includes(name))) return name;
  }
  return undefined;
}
