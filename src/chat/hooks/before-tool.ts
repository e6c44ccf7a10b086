import type { ProgramCall } from '../../config/program-calls.ts';
import { type Loop, loopAt, openLoop } from '../../loop/loop.ts';
import { matchLoops, selectorOf } from '../../state/locate.ts';
import { Refusal } from '../../system/errors.ts';
import { findRepository } from '../../system/repository.ts';
import { announceCaller, boundChat, TMUX_CHAT } from '../binding.ts';
import { CHAT_COMMANDS, choiceOf, openRelay } from '../relay.ts';
import { chatText } from '../words.ts';
import { boundLoop, isSuspended, updateNote } from './chat-note.ts';
import type { Answer } from './dialect.ts';
import type { HookCall } from './quick.ts';
import { brokenRule, loopCalls, personsCommand, readToolUse, type ToolUse } from './tool-use.ts';

const deny = (name: string, values: object = {}): Answer => ({ kind: 'deny', text: chatText(name, values) });

function refusal(use: ToolUse, loop: Loop, suspended: boolean): Answer | undefined {
  const rule = suspended ? undefined : brokenRule(use, loop);
  if (rule) return deny(`no-${rule}`);
  const command = personsCommand(use, suspended);
  return command ? deny('persons-command', { command }) : undefined;
}

/** Undefined where the command will refuse, or where the same call is yet to scaffold the loop. */
function loopMeantBy({ args, cwd }: ProgramCall): Loop | undefined {
  try {
    const [place, other] = matchLoops(choiceOf(args, cwd));
    return place && !other ? loopAt(place) : undefined;
  } catch (error) {
    if (error instanceof Refusal) return undefined;
    throw error;
  }
}

function prepareCall(
  call: HookCall,
  command: ProgramCall,
  byMcp: boolean,
  driven: Loop | undefined,
): Answer | undefined {
  const loop = loopMeantBy(command);
  const bound = loop && boundChat(loop.ledger.read());
  if (loop && bound && bound !== call.chat && bound !== TMUX_CHAT)
    return deny('other-chat', { project: loop.project, select: selectorOf(loop) });
  const place = loop ?? { repository: findRepository(command.cwd), store: '' };
  if (!loop && !place.repository) return undefined;
  if (call.client === 'codex' && !byMcp && place.repository) openRelay(place.repository, call.chat);
  if (command.args[0] !== 'next' || (driven && driven.anchor !== loop?.anchor)) return undefined;
  updateNote(call, { cwd: command.cwd, anchor: loop?.anchor, askedAt: Date.now(), personSpoke: false });
  if (bound !== TMUX_CHAT) announceCaller(place, call.chat);
  return undefined;
}

/** It only ever denies. Whether a call is allowed stays with the client's own permissions. */
export function beforeTool(call: HookCall): Answer | undefined {
  const use = readToolUse(call.payload);
  if (call.underRunner) return refusal(use, openLoop({ anchorDir: process.env.GOAL_LOOP_ANCHOR }), false);
  const driven = boundLoop(call);
  let answer = driven && refusal(use, driven, isSuspended(call, driven));
  for (const command of loopCalls(use))
    if (CHAT_COMMANDS.includes(command.args[0] ?? '')) answer ??= prepareCall(call, command, use.byMcp, driven);
  return answer;
}
