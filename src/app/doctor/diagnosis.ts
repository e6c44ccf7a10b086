import { asInfraError, Refusal } from '../../system/errors.ts';

export type Area = 'git' | 'hooks' | 'documents' | 'board' | 'loop' | 'agent' | 'sandbox' | 'commands' | 'disk';

/** A fault keeps a loop from starting or from working. With a warning it runs, but perhaps not as the person expects. */
export type Diagnosis = { area: Area; message: string } & (
  | { status: 'ok'; fix: null }
  | { status: 'warning' | 'fault'; fix: string }
);

export const ok = (area: Area, message: string): Diagnosis => ({ area, status: 'ok', message, fix: null });

export function warning(area: Area, message: string, fix: string): Diagnosis {
  return { area, status: 'warning', message, fix };
}

export function fault(area: Area, message: string, fix: string): Diagnosis {
  return { area, status: 'fault', message, fix };
}

/** goal-loop's own messages give the cause, and then the fix as their last sentence. */
export function causeAndFix(text: string, otherwise: string): [message: string, fix: string] {
  const [, cause, fix] = text.match(/^(.*[.?])\s+([A-Z].*)$/s) ?? [];
  return cause && fix ? [cause, fix] : [text, otherwise];
}

/** Anything but a refusal or an infrastructure fault is a bug, and is thrown on. */
export function faultOf(area: Area, error: unknown): Diagnosis {
  const known = error instanceof Refusal ? error : asInfraError(error);
  if (!known) throw error;
  return fault(area, ...causeAndFix(known.message, 'Fix that, and run goal-loop doctor again.'));
}

/** The fault that one of the loop's own preconditions reports, if any. */
export async function faultsOf(area: Area, verify: () => unknown): Promise<Diagnosis[]> {
  try {
    await verify();
    return [];
  } catch (error) {
    return [faultOf(area, error)];
  }
}
