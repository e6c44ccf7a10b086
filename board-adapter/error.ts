import { Refusal } from '../src/system/errors.ts';

/** Carries one of kanban-md's error codes. `INTERNAL_ERROR` is its code for a file that cannot be read. */
export class BoardError extends Refusal {
  override readonly name: string = 'BoardError';
  readonly code: string;
  readonly details?: Record<string, unknown>;

  constructor(code: string, message: string, details?: Record<string, unknown>) {
    super(message);
    this.code = code;
    this.details = details;
  }
}

/** A fault in a card or in config.yml. `problem` ends with the fix. */
export class FileError extends BoardError {
  override readonly problem: string;

  constructor(file: string, problem: string, line?: number) {
    super('INTERNAL_ERROR', `${file}${line ? `:${line}` : ''}: ${problem}`);
    this.problem = line ? `line ${line}: ${problem}` : problem;
  }
}
