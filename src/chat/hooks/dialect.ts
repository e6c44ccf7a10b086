import type { HookCall } from './quick.ts';

export type Answer =
  | { kind: 'rearm'; text: string }
  | { kind: 'deny'; text: string }
  /** For the agent, beside the person's message or after a compaction. */
  | { kind: 'context'; text: string }
  /** For the person. The agent may stop. */
  | { kind: 'tell'; text: string };

export function textOf(value: unknown): string {
  return typeof value === 'string' ? value : '';
}

/** Codex and OpenCode's plugin read Claude Code's shapes; Gemini CLI differs in how a tool is denied. */
export function inDialect({ event, client, payload }: HookCall, { kind, text }: Answer): object {
  const hookEventName = textOf(payload.hook_event_name) || (event === 'prompt' ? 'UserPromptSubmit' : 'SessionStart');
  if (kind === 'rearm') return { decision: 'block', reason: text };
  if (kind === 'tell') return { systemMessage: `goal-loop: ${text}` };
  if (kind === 'context') return { hookSpecificOutput: { hookEventName, additionalContext: text } };
  if (client === 'gemini' || hookEventName === 'BeforeTool') return { decision: 'deny', reason: text };
  return {
    hookSpecificOutput: { hookEventName: 'PreToolUse', permissionDecision: 'deny', permissionDecisionReason: text },
  };
}
