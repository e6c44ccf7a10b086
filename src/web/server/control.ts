import * as z from 'zod/mini';
import { runDetached } from '../../app/detach.ts';
import { revise } from '../../app/revise.ts';
import { heldLines } from '../../app/views/loop.ts';
import { statusOf } from '../../app/views/status.ts';
import { noteBoardEdits } from '../../cards/outside-edits.ts';
import { readDocuments } from '../../config/documents.ts';
import { addCriteria, replaceCriterion, setGoal } from '../../config/edit.ts';
import { AGENT_NAMES } from '../../config/settings.ts';
import type { Loop } from '../../loop/loop.ts';
import type { Overrides } from '../../state/entries.ts';
import { inStore } from '../../state/store.ts';
import { Refusal } from '../../system/errors.ts';
import { withLongLock } from '../../system/lock.ts';
import { maskSecrets } from '../../system/secrets.ts';
import { conflict, flag, orConflict, text, whole } from './json.ts';

const NOT_DOLLARS = 'must be an amount from 0 up';

export const AGENT_FIELDS = {
  agent: z.optional(z.enum(AGENT_NAMES, `must be one of ${AGENT_NAMES.join(', ')}`)),
  agent_cmd: z.optional(text),
};

export const PACE_FIELDS = {
  mode: z.optional(z.enum(['auto', 'copilot'], 'must be auto or copilot')),
  interval_secs: z.optional(whole),
  max_cycles: z.optional(whole),
  max_runtime_secs: z.optional(whole),
  max_cost: z.optional(z.number(NOT_DOLLARS).check(z.gte(0, NOT_DOLLARS))),
  breaker: z.optional(whole),
};

export const START_FIELDS = {
  ...AGENT_FIELDS,
  model: z.optional(text),
  base: z.optional(text),
  workers: z.optional(whole),
  worktree: z.optional(flag),
  sandbox: z.optional(flag),
  include_dirty: z.optional(flag),
  yes: z.optional(flag),
  pr: z.optional(flag),
  ...PACE_FIELDS,
};

export type PaceFields = z.output<z.ZodMiniObject<typeof PACE_FIELDS>>;
export type StartFields = z.output<z.ZodMiniObject<typeof START_FIELDS>>;

/** Each field is the flag of `run` that has its name; a bare number is seconds there too. */
function flagsOf(fields: StartFields): string[] {
  return Object.entries(fields).flatMap(([name, value]) => {
    if (value === undefined || value === false) return name === 'worktree' && value === false ? '--no-worktree' : [];
    if (value === 0 && name === 'workers') throw new Refusal(`${name} must be above 0 here. Or leave it out.`);
    const option = `--${name.replace(/_secs$/, '').replaceAll('_', '-')}`;
    return value === true ? option : `${option}=${value === 0 && name !== 'interval_secs' ? 'none' : value}`;
  });
}

/** Starts share the runner's log, so they go one at a time. */
export async function startLoop(loop: Loop, fields: StartFields): Promise<number> {
  if (fields.agent && fields.agent_cmd) throw new Refusal('Give agent or agent_cmd, not both.');
  const flags = flagsOf(fields);
  return (await orConflict(withLongLock(inStore(loop.store, 'startLock'), () => runDetached(loop, flags)))).pid;
}

function overridesOf({ mode, interval_secs, max_cycles, max_runtime_secs, max_cost, breaker }: PaceFields): Overrides {
  const ms = (seconds: number | undefined): number | undefined => seconds && seconds * 1000;
  return {
    ...{ mode, intervalMs: ms(interval_secs), maxCycles: max_cycles },
    ...{ maxRuntimeMs: ms(max_runtime_secs), maxCost: max_cost, breaker },
  };
}

/** `revise` adopts all that is held, which may be the agent's work. So the caller must have seen exactly that. */
export async function reviseAsSeen(
  loop: Loop,
  pace: PaceFields,
  seen: string[] = [],
  edit?: () => void,
): Promise<string[]> {
  noteBoardEdits(loop);
  const held = heldLines(loop, await statusOf(loop));
  if (held.length > 0 && JSON.stringify(held) !== JSON.stringify(seen)) {
    throw conflict(
      seen.length > 0
        ? 'The checks have been edited again since you looked. Look at the change once more.'
        : 'The checks were edited during a cycle, and this would adopt that edit. Adopt or undo it first.',
    );
  }
  edit?.();
  return orConflict(revise(loop, overridesOf(pace), 'dashboard'));
}

/** What the API sends is masked, so text that comes back with a mask in it must not be written over the real one. */
export function verifyUnmasked(text: string, file: string): void {
  if (text.includes('[masked]')) throw new Refusal(`That text has a masked secret in it. Edit it in ${file}.`);
}

/** Writes a new goal and Definition of Done into the loop's documents. A criterion that stays keeps its place and its words. */
export function editDocuments({ anchor }: Loop, goal: string | undefined, dod: string[] | undefined): void {
  const known = readDocuments(anchor).frozen.criteria.map(({ command }) => command);
  const wanted = dod?.map((command) => command.trim()) ?? known.map(maskSecrets);
  const added = wanted.filter((command) => !known.map(maskSecrets).includes(command));
  verifyUnmasked(goal ?? '', 'GOAL.md');
  verifyUnmasked(added.join(), 'LOOP.md');
  addCriteria(
    anchor,
    added.map((command) => ({ command, label: '' })),
  );
  for (const command of known) if (!wanted.includes(maskSecrets(command))) replaceCriterion(anchor, command);
  if (goal !== undefined) setGoal(anchor, goal.trim());
}
