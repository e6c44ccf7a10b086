import { z } from 'zod';
import type { LoopChoice } from '../../state/locate.ts';
import { Refusal } from '../../system/errors.ts';
import { say } from './words.ts';

export interface Call {
  /** Finds the loop that the call is about. */
  choice: LoopChoice & { cwd: string };
  /** Aborts when the client has given up on the call, or is about to. */
  signal: AbortSignal;
}

/** Words, or data that is sent as JSON. */
export type Answer = string | object;

interface Definition<Input extends z.ZodRawShape> {
  input: Input;
  readOnly?: boolean;
  run(args: z.output<z.ZodObject<Input>>, call: Call): Answer | Promise<Answer>;
}

/** Its words are in templates/mcp/tools.yaml, under its name. */
export type Tool = Definition<z.ZodRawShape>;

/** Gives `run` the types of its input. */
export function tool<Input extends z.ZodRawShape>(definition: Definition<Input>): Tool {
  return definition as Tool;
}

export const TEXT = z.string().trim().min(1).max(100_000);
export const CARD_ID = z.int().min(1).max(1e9);

/** For a tool whose arguments are all optional. */
export function verifySomeGiven(args: Record<string, unknown>, names: string[]): void {
  if (names.every((name) => args[name] === undefined)) throw new Refusal(say('nothing', { names: names.join(', ') }));
}
