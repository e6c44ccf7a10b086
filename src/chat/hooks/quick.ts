/* This runs on every turn of every chat, so it imports only Node's own modules. */
import { existsSync, fstatSync, readSync } from 'node:fs';
import { homedir } from 'node:os';

export type HookEvent = 'stop' | 'tool' | 'prompt' | 'start';

/** What a client sends. Any field may be missing, or of another type. */
export type Payload = Record<string, unknown>;

export interface HookCall {
  event: HookEvent;
  client: string | undefined;
  chat: string;
  payload: Payload;
  /** Is there for a chat that has asked for a brief. */
  noteFile: string;
  /** `run` started the client. */
  underRunner: boolean;
}

const EVENTS: string[] = ['stop', 'tool', 'prompt', 'start'] satisfies HookEvent[];
const CALLS_THE_LOOP = /goal.loop\S*[\s_]+(next|done|select|verify|rollback|monitor_|autonudge_)/;

export function isChatHook(argv: string[]): boolean {
  const asksForHelp = argv.includes('--help') || argv.includes('-h');
  return argv[0] === 'hook' && EVENTS.includes(argv[1] ?? '') && !asksForHelp;
}

export function readPayload(): Payload {
  const chunks: Buffer[] = [];
  for (let size = fstatSync(0).isCharacterDevice() ? 0 : 1; size > 0; ) {
    const chunk = Buffer.allocUnsafe(1 << 16);
    try {
      size = readSync(0, chunk);
      chunks.push(chunk.subarray(0, size));
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EAGAIN') return {};
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2);
    }
  }
  try {
    return Object(JSON.parse(Buffer.concat(chunks).toString().trim()));
  } catch {
    return {};
  }
}

/** The call, or undefined where no loop can have anything to say to it. */
export function readHookCall(argv: string[]): HookCall | undefined {
  const { env } = process;
  const event = argv[1] as HookEvent;
  const payload = readPayload();
  const chat = payload.session_id;
  if (typeof chat !== 'string' || !/^[\w.:@+=-]{1,200}$/.test(chat)) return undefined;
  const state = env.XDG_STATE_HOME || `${env.HOME || homedir()}/.local/state`;
  const noteFile = `${state}/goal-loop/chats/${chat}.json`;
  const underRunner = env.GOAL_LOOP_CYCLE !== undefined;
  const tool = event === 'tool' ? `${payload.tool_name} ${JSON.stringify(payload.tool_input)}` : '';
  const matters = underRunner ? /push|STOP/.test(tool) : CALLS_THE_LOOP.test(tool) || existsSync(noteFile);
  const client = argv[2] === '--agent' ? argv[3] : undefined;
  return matters ? { event, client, chat, payload, noteFile, underRunner } : undefined;
}
