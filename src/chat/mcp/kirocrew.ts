import { z } from 'zod';
import { notify } from '../../app/notify/notify.ts';
import { noteSettingsEdits } from '../../loop/frozen-settings.ts';
import { type Loop, openLoop } from '../../loop/loop.ts';
import { runnerOf } from '../../loop/runner.ts';
import type { Overrides } from '../../state/entries.ts';
import { settingsOf } from '../../state/state.ts';
import { Refusal } from '../../system/errors.ts';
import { maskSecrets } from '../../system/secrets.ts';
import { clip, oneLine, plain } from '../../system/text.ts';
import { personsBounds } from '../bounds.ts';
import { nextBrief } from './briefs.ts';
import { recall, remember } from './recollection.ts';
import { weighStop } from './stop-request.ts';
import { TEXT, type Tool, tool, verifySomeGiven } from './tool.ts';
import { say } from './words.ts';

// Every name that is borrowed from KiroCrew, of a tool or of an argument, is in this file.

/** The command that a tool counts as, for the hooks that guard and bind a chat. */
export const COMMAND_OF_TOOL: Record<string, string> = {
  monitor_start: 'next',
  monitor_update: 'done',
  autonudge_stop: 'done',
};

const AMOUNT = z.int().min(0).max(1e9).optional();
const PACE = {
  message: z.string().max(8000).optional(),
  interval_secs: AMOUNT,
  max_cycles: AMOUNT,
  max_runtime_secs: AMOUNT,
};
type Pace = z.output<z.ZodObject<typeof PACE>>;

const SETTINGS = [
  { name: 'interval_secs', setting: 'intervalMs', unit: 1000 },
  { name: 'max_cycles', setting: 'maxCycles', unit: 1 },
  { name: 'max_runtime_secs', setting: 'maxRuntimeMs', unit: 1000 },
] as const;

const RECORD = {
  phase: TEXT.optional(),
  next: TEXT.optional(),
  tried_approach: TEXT.optional(),
  tried_rejected_because: TEXT.optional(),
  event: TEXT.optional(),
};

const SAYS_DOD =
  /\b(dod|definition of done|goal)\b.*\b(met|achieved|complete|completed|reached|pass|passes|passed)\b/is;
const SAYS_SENTINEL = /\bsentinel\b|\bstop file\b/i;

/** The ledger would keep the smaller bound anyway. This tells the agent so. */
function overridesOf(loop: Loop, pace: Pace): Overrides {
  const bounds: Overrides = personsBounds(loop);
  const overrides: Overrides = {};
  for (const { name, setting, unit } of SETTINGS) {
    const asked = pace[name];
    if (asked === undefined) continue;
    const most = setting === 'intervalMs' ? undefined : bounds[setting];
    if (most && (asked === 0 || asked * unit > most))
      throw new Refusal(say('bound.raised', { name, value: Math.floor(most / unit) }));
    overrides[setting] = asked * unit;
  }
  return overrides;
}

function chatDrives(loop: Loop): boolean {
  return loop.ledger.read().run?.driver.kind === 'chat';
}

function tune(loop: Loop, pace: Pace): string {
  const message = pace.message && plain(pace.message);
  const state = loop.ledger.append({ type: 'tuned', overrides: overridesOf(loop, pace), by: 'agent', message });
  const settings = settingsOf(state);
  const values = SETTINGS.map(({ name, setting, unit }) => [name, (settings[setting] ?? 0) / unit]);
  return say('pace', { ...Object.fromEntries(values), cycles: state.run?.cycles ?? 0 });
}

export const KIROCREW_TOOLS: Record<string, Tool> = {
  monitor_start: tool({
    input: PACE,
    async run(pace, { choice, signal }) {
      const loop = openLoop(choice);
      if (!loop.ledger.read().run) noteSettingsEdits(loop, { strict: true });
      overridesOf(loop, pace);
      const early = chatDrives(loop) ? tune(loop, pace) : undefined;
      const { text } = await nextBrief(loop, signal);
      return [early ?? (chatDrives(loop) && tune(loop, pace)), text].filter(Boolean).join('\n\n');
    },
  }),
  monitor_update: tool({
    input: PACE,
    run(pace, { choice }) {
      verifySomeGiven(pace, Object.keys(PACE));
      const loop = openLoop(choice);
      if (chatDrives(loop)) return tune(loop, pace);
      const runner = runnerOf(loop);
      throw new Refusal(say('not-in-chat', { project: loop.project, pid: runner?.alive && runner.pid }));
    },
  }),
  autonudge_stop: tool({
    input: { reason: z.string().max(4000).optional() },
    run({ reason = '' }, { choice, signal }) {
      const claim = SAYS_DOD.test(reason) ? 'dod' : SAYS_SENTINEL.test(reason) ? 'sentinel' : 'other';
      return weighStop(openLoop(choice), claim, signal);
    },
  }),
  session_ledger_record: tool({
    input: RECORD,
    run(args, { choice }) {
      verifySomeGiven(args, Object.keys(RECORD));
      const { phase, next, tried_approach: approach = '', tried_rejected_because: because, event } = args;
      const tried = say('tried', { approach, because }).trim();
      return say('recorded', { cycle: remember(openLoop(choice), { phase, next, tried, summary: event }) });
    },
  }),
  session_ledger_read: tool({ input: {}, readOnly: true, run: (_, { choice }) => recall(openLoop(choice)) }),
  send_message: tool({
    input: { text: TEXT, title: z.string().max(500).optional() },
    async run({ text, title }, { choice }) {
      const { ledger, project, root } = openLoop(choice);
      const message = clip(maskSecrets(plain(title ? `${title}: ${text}` : text)), 4000);
      const { frozen } = ledger.append({
        type: 'noticed',
        message: say('message.noted', { text: oneLine(message, 1000) }),
      });
      const problems = await notify(frozen.settings.notify, { kind: 'message', project, message }, root);
      if (problems.length > 0) throw new Refusal(problems.join('\n'));
      return say('message.sent');
    },
  }),
};
