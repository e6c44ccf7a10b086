/** Bad input or a state that forbids the command. The message names the cause, then the fix. Exit 2. */
export class Refusal extends Error {
  override readonly name: string = 'Refusal';
}

/** A fault that no agent can route around. The message names the cause, then the fix. Exit 5. */
export class InfraError extends Error {
  override readonly name: string = 'InfraError';
}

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
  return fault ? new InfraError(`${fault}, then run the same command again. (${messageOf(error)})`) : undefined;
}

/** Thrown out of whatever was running when the loop was told to stop. */
export class Interrupted extends Error {
  override readonly name: string = 'Interrupted';
}
