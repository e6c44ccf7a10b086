import { isAllowed } from '../../agents/permissions.ts';
import { textOf } from './dialect.ts';
import type { Payload } from './quick.ts';

const EDITS = /^(Write|Edit|MultiEdit|NotebookEdit)$/;
const ALLOW = { hookSpecificOutput: { hookEventName: 'PermissionRequest', decision: { behavior: 'allow' } } };

/** Answers for the person where Claude Code would ask them. With no answer, it refuses the call. */
export function answerPermission({ tool_name, tool_input, permission_suggestions }: Payload, folder: string): string {
  // Claude Code leaves that list out where one of the person's own `ask` rules is the cause.
  if (!Array.isArray(permission_suggestions)) return '';
  const input: Payload = Object(tool_input);
  const writes = EDITS.test(textOf(tool_name)) ? [textOf(input.file_path ?? input.notebook_path)] : [];
  return isAllowed({ command: textOf(input.command), writes }, folder) ? JSON.stringify(ALLOW) : '';
}
