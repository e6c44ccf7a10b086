import type { AgentChoice } from '../config/settings.ts';
import type { ProcessResult } from '../system/process.ts';
import { shellWord } from '../system/text.ts';
import type { Agent, AgentFailure, TurnRequest, TurnResult } from './agent.ts';
import { cutShort, describeExit, launch, quoted } from './launch.ts';

const ACTION_BYTES = 1024;

function failureOf(result: ProcessResult): AgentFailure | undefined {
  if (result.exitCode === 0) return undefined;
  const message = describeExit('The agent command', result);
  if (result.exitCode !== 126 && result.exitCode !== 127) return { kind: 'crash', message };
  return { kind: 'missing', message: `${message} (Install the program, or fix the command.)` };
}

/** Reports the last whole line of each chunk, unless it is the report. */
function actionReader(onAction: (action: string) => void): (chunk: Buffer) => void {
  let unfinished = '';
  return (chunk) => {
    const before = chunk.length > ACTION_BYTES ? '' : unfinished;
    const lines = (before + chunk.subarray(-ACTION_BYTES).toString()).split('\n');
    unfinished = lines.pop()?.slice(0, ACTION_BYTES) ?? '';
    const last = lines.findLast((line) => /^\s*[^\s{}"`\]]/.test(line));
    if (last) onAction(quoted(last));
  };
}

/** Any shell command: the brief is its stdin, and its stdout is its reply. */
export function commandAgent({ command, args = [], model }: AgentChoice & { command: string }): Agent {
  const script = [command.trimEnd(), ...args.map(shellWord)].join(' ');
  return {
    name: 'command',
    permissions: 'may do all that its own settings allow',
    reportsCost: false,
    payer: undefined,
    async run(request: TurnRequest): Promise<TurnResult> {
      const { onAction } = request;
      const readers = onAction && { stdout: actionReader(onAction), stderr: actionReader(onAction) };
      const turn = model ? { ...request, env: { ...request.env, GOAL_LOOP_MODEL: model } } : request;
      const result = await launch({ name: 'command', command }, ['/bin/sh', '-c', script], turn, (chunk, stream) =>
        readers?.[stream](chunk),
      );
      const failure = cutShort(result, request) ?? failureOf(result);
      return { reply: result.stdout, ...(failure && { failure }), usage: {}, denied: [] };
    },
  };
}
