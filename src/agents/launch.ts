import type { AgentChoice } from '../config/settings.ts';
import { formatDuration } from '../system/duration.ts';
import type { ProcessOptions, ProcessResult } from '../system/process.ts';
import { maskSecrets, maskStreamed } from '../system/secrets.ts';
import { clipStart, oneLine, plain } from '../system/text.ts';
import { alsoOpening } from '../workspace/sandbox/rules.ts';
import { runInside } from '../workspace/sandbox/run.ts';
import type { AgentFailure, TurnRequest } from './agent.ts';
import { trustForGemini } from './by-path/gemini.ts';
import { knownAgentOf, needsOf } from './needs.ts';
import { type Stream, TurnLog } from './turn-log.ts';

export const REPLY_BYTES = 256 << 10;

/** A chat that starts goal-loop leaves these. They make an agent CLI refuse to start, or pass for a part of that chat. */
const OUTER_SESSION: NodeJS.ProcessEnv = {
  CLAUDECODE: undefined,
  CLAUDE_CODE_ENTRYPOINT: undefined,
  CLAUDE_CODE_SESSION_ID: undefined,
  CLAUDE_CODE_SSE_PORT: undefined,
  CODEX_THREAD_ID: undefined,
  GEMINI_CLI: undefined,
  OPENCODE: undefined,
  OPENCODE_PID: undefined,
};

/** Runs an agent's program with the brief on stdin, or with `input`, and logs what it prints. */
export async function launch(
  choice: AgentChoice,
  [file, ...args]: [string, ...string[]],
  request: TurnRequest & Pick<ProcessOptions, 'input'>,
  onOutput: (chunk: Buffer, stream: Stream) => void,
): Promise<ProcessResult> {
  const log = new TurnLog(request.logFile);
  const { sandbox } = request;
  const env = { ...process.env, ...request.env };
  const own = sandbox && alsoOpening(sandbox, needsOf(choice, env));
  // Here, so that it also reaches a Gemini CLI that is started over ACP or by a command.
  const trust = knownAgentOf(choice)?.program === 'gemini' && trustForGemini(request.copyOf, request.cwd, env);
  try {
    return await runInside(own, file, args, {
      cwd: request.cwd,
      // OpenCode believes PWD over its real working folder.
      env: { ...request.env, ...OUTER_SESSION, ...trust, PWD: request.cwd },
      input: request.input ?? request.brief,
      timeoutMs: request.timeoutMs,
      signal: request.signal,
      keepBytes: REPLY_BYTES,
      leaveChildren: true,
      onStart: request.onStart,
      onOutput(chunk, stream): void {
        log.push(chunk, stream);
        onOutput(chunk, stream);
      },
    });
  } finally {
    log.close();
  }
}

/** Another program's words, fit for one line of a terminal or the ledger. */
export function quoted(text: string, maxBytes = 200): string {
  return oneLine(maskStreamed(text.slice(0, 4096)), maxBytes);
}

/** The failure of a process that goal-loop ended. */
export function cutShort({ ending }: ProcessResult, request: TurnRequest): AgentFailure | undefined {
  if (ending === 'aborted') return { kind: 'aborted', message: 'The agent was told to end.' };
  if (ending !== 'timeout') return undefined;
  return { kind: 'timeout', message: `The agent did not finish within ${formatDuration(request.timeoutMs)}.` };
}

/** The exit code, and the end of stderr. */
export function describeExit(subject: string, { exitCode, stderr }: ProcessResult): string {
  const words = clipStart(maskSecrets(plain(stderr)).replace(/\s+/g, ' ').trim(), 600);
  return `${subject} exited with ${exitCode}${words ? `: ${words}` : '.'}`;
}
