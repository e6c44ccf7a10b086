import type { Message, UserAction } from './messages.ts';
import { inTerminal } from './messages.ts';

/** An error that a person can mend. Its problem names the cause, and the fix too where no action does. */
export class KnownError extends Error {
  constructor(
    readonly problem: string,
    readonly action?: UserAction,
  ) {
    super(inTerminal(action ? { problem, action } : problem));
  }

  get said(): Message {
    return this.action ? { problem: this.problem, action: this.action } : this.message;
  }
}

/** Bad input, or a state that forbids the command. Exit 2. */
export class Refusal extends KnownError {
  override readonly name: string = 'Refusal';
}

/** A fault that no agent can route around. Exit 5. */
export class InfraError extends KnownError {
  override readonly name: string = 'InfraError';
}

export const RETRY: UserAction = { name: 'retry' };

export function errorCode(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error && typeof error.code === 'string' ? error.code : undefined;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

const DISK_FAULTS: Record<string, string> = {
  ENOSPC: 'The disk is full. Free some space',
  EDQUOT: 'The disk quota is used up. Free some space',
  EFBIG: 'A file has reached the size limit. Raise the limit',
  EROFS: 'The file system is read-only here. Allow writes to the repository and its .git folder',
  EACCES: 'A file cannot be written or read. Fix its permissions',
  EPERM: 'A file cannot be written or read. Fix its permissions',
  EISDIR: 'A folder stands where a file should be. Move it away',
  EIO: 'The disk reported an error. Check it',
};

/** The error as an infrastructure fault, if it is one. */
export function asInfraError(error: unknown): InfraError | undefined {
  if (error instanceof InfraError) return error;
  const fault = DISK_FAULTS[errorCode(error) ?? ''];
  return fault ? new InfraError(`${fault} (${messageOf(error)}).`, RETRY) : undefined;
}

/** Thrown out of whatever was running when the loop was told to stop. */
export class Interrupted extends Error {
  override readonly name: string = 'Interrupted';
}
