import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { AgentChoice, ClientName } from '../../config/settings.ts';
import type { ProcessResult } from '../../system/process.ts';
import type { Agent, AgentFailure, Payer, TurnRequest, TurnResult } from '../agent.ts';
import { installHint } from '../detect.ts';
import { type Fixes, withFix } from '../failure.ts';
import { cutShort, describeExit, launch, quoted } from '../launch.ts';
import { Lines } from '../lines.ts';
import { Turn } from '../turn.ts';

/** Only a tool's output makes a longer event, and that is never read. */
const EVENT_BYTES = 4 << 20;
const STDERR_LINE_BYTES = 256 << 10;

/** How to start an agent CLI for one turn, and how to read what it prints. */
interface Call {
  args: string[];
  env?: NodeJS.ProcessEnv;
  /** Takes each line of JSON on stdout. */
  onEvent(event: object): void;
  onStderr?(line: string): void;
  /** The last chance to set the turn's ending. */
  onExit?(result: ProcessResult): void;
}

/** All that is particular to one agent CLI. */
export interface Client extends Fixes {
  name: ClientName;
  reportsCost: boolean;
  permissions(choice: AgentChoice): string;
  payer(env: NodeJS.ProcessEnv): Payer;
  call(choice: AgentChoice, turn: Turn): Call;
}

export function option(flag: string, value: string | undefined): string[] {
  return value ? [flag, value] : [];
}

function readEvent(call: Call, line: string): void {
  if (!line.startsWith('{')) return;
  try {
    call.onEvent(JSON.parse(line));
  } catch {
    // A torn line, or an event whose shape a later release has changed. The log has it.
  }
}

function failureOf(client: Client, turn: Turn, result: ProcessResult): AgentFailure | undefined {
  if (turn.givenUp.aborted && !turn.request.signal.aborted) return withFix(client, turn.givenUp.reason);
  const ended = cutShort(result, turn.request);
  if (ended || turn.ending === 'finished') return ended;
  if (turn.ending) return withFix(client, turn.ending);
  if (result.exitCode === 126 || result.exitCode === 127) {
    const fix = `Install it with \`${installHint(client.name)}\`, or choose another agent.`;
    return { kind: 'missing', message: `${client.title} cannot be started (${quoted(result.stderr)}). ${fix}` };
  }
  return { kind: 'crash', message: describeExit(`${client.title} did not finish its turn and`, result) };
}

async function runTurn(client: Client, choice: AgentChoice, request: TurnRequest): Promise<TurnResult> {
  const turn = new Turn(request);
  const call = client.call(choice, turn);
  const lines = {
    stdout: new Lines(EVENT_BYTES, (line) => readEvent(call, line)),
    stderr: new Lines(STDERR_LINE_BYTES, (line) => call.onStderr?.(line)),
  };
  const signal = AbortSignal.any([request.signal, turn.givenUp]);
  const env = { ...request.env, ...call.env };
  const result = await launch(choice, [client.name, ...call.args], { ...request, env, signal }, (chunk, stream) =>
    lines[stream].push(chunk),
  );
  lines.stdout.endLine();
  lines.stderr.endLine();
  call.onExit?.(result);
  return turn.result(failureOf(client, turn, result));
}

export function clientAgent(client: Client, choice: AgentChoice): Agent {
  return {
    name: client.name,
    permissions: client.permissions(choice),
    reportsCost: client.reportsCost,
    payer: client.payer(process.env),
    run: (request) => runTurn(client, choice, request),
  };
}

/** A file for one call of a CLI, in a folder that only the person can read. */
export function writePassingFile(name: string, text: string): { path: string; remove(): void } {
  const folder = mkdtempSync(join(tmpdir(), 'goal-loop-'));
  writeFileSync(join(folder, name), text);
  return { path: join(folder, name), remove: () => rmSync(folder, { recursive: true, force: true }) };
}
