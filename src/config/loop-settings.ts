import { posix } from 'node:path';
import * as z from 'zod/mini';
import { AGENT_KEYS, anAgent, toAgent, toAgents } from './agent-settings.ts';
import type { Parts } from './front-matter.ts';
import { type Amount, DEFAULT_SETTINGS, type Settings } from './settings.ts';
import {
  command,
  duration,
  expanded,
  flag,
  keys,
  list,
  oneOf,
  pattern,
  positiveDuration,
  type RefuseKey,
  readAmount,
  readBoolean,
  readFrontMatter,
  scalar,
  text,
  wholeNumber,
  withoutUndefined,
} from './values.ts';

const { optional } = z;
const DEFAULT_SCORE_RUNS = 3;

function readBatch(written: string): number | 'auto' | undefined {
  if (written.toLowerCase() === 'auto') return 'auto';
  return /^[1-9]\d{0,5}$/.test(written) ? Number(written) : undefined;
}
const WEB_ADDRESS = /^https?:\/\/\S+$/i;

function readDir(written: string): string | undefined {
  const dir = posix.normalize(written).replace(/(.)\/$/, '$1');
  return /^(\/|\.\.(\/|$))/.test(dir) ? undefined : dir;
}

function readDollars(written: string): number | undefined {
  const amount = Number(written.match(/^\$?(\d+(\.\d*)?|\.\d+)$/)?.[1]);
  return amount > 0 ? amount : undefined;
}

function readGain(written: string): Amount | undefined {
  return written.startsWith('-') ? undefined : readAmount(written);
}

function expandNotify(written: string): object {
  if (readBoolean(written) !== undefined) return { desktop: written };
  if (/^(desktop|none)$/i.test(written)) return { desktop: String(/^desktop$/i.test(written)) };
  return WEB_ADDRESS.test(written) ? { webhook: written } : { command: written };
}

const score = keys({
  run: command,
  better: oneOf(['lower', 'higher']),
  goal: optional(scalar(readAmount, 'Give a score such as 120, or a gain such as 30%.')),
  runs: optional(wholeNumber(1)),
  min_gain: optional(scalar(readGain, 'Give an amount such as 0.5, or a share such as 2%.')),
  timeout: optional(positiveDuration),
});

const affected = scalar(
  (written) => readBoolean(written) ?? (written || undefined),
  'Give auto, true, false or a shell command.',
);

const reviewer = expanded(
  (when) => ({ when: readBoolean(when) === undefined ? when : readBoolean(when) ? 'finish' : 'off' }),
  keys({ when: optional(oneOf(['off', 'finish', 'step'])), agent: anAgent }),
);

const notify = keys({
  desktop: optional(flag),
  command: optional(command),
  webhook: optional(
    scalar(
      (url) => (url.match(WEB_ADDRESS) ?? url.match(/^\$\w+$/))?.[0],
      'Give a URL that starts with https://, or $NAME for a variable that has one.',
    ),
  ),
});

const schema = keys({
  format: optional(wholeNumber(1)),
  dir: optional(scalar(readDir, 'Give a folder inside the repository, from its root.')),
  ...AGENT_KEYS,
  tests: optional(
    expanded(
      (run) => ({ run }),
      keys({
        run: command,
        allow_edits: optional(flag),
        affected: optional(affected),
        full_every: optional(wholeNumber(1)),
      }),
    ),
  ),
  verify: optional(list(command)),
  target: optional(list(pattern)),
  protect: optional(list(pattern)),
  score: optional(score),
  reviewer: optional(reviewer),
  setup: optional(command),
  services: optional(list(keys({ start: command, ready: command }))),
  disposable_hosts: optional(list(text('Give the name of a host.'))),
  brief: optional(text('Give the path of a template, from the folder of LOOP.md.')),
  notify: optional(expanded(expandNotify, notify)),
  interval: optional(duration),
  cycle_timeout: optional(positiveDuration),
  check_timeout: optional(positiveDuration),
  batch: optional(scalar(readBatch, 'Give auto, or the most cards in one brief, such as 1.')),
  repairs: optional(wholeNumber(0)),
  card_attempts: optional(wholeNumber(1)),
  patience: optional(wholeNumber(1)),
  pr_grace: optional(positiveDuration),
  mode: optional(oneOf(['auto', 'copilot'])),
  max_cycles: optional(wholeNumber(1)),
  max_runtime: optional(positiveDuration),
  max_cost: optional(scalar(readDollars, 'Give an amount in dollars above 0, such as 2.50.')),
  breaker: optional(wholeNumber(1)),
});

type Written = z.infer<typeof schema>;

function toReviewer({ reviewer }: Written, refuse: RefuseKey): Settings['reviewer'] {
  const { when = 'finish', agent } = reviewer ?? { when: 'off' };
  return when === 'off' ? undefined : { when, ...(agent && { agent: toAgent(agent, ['reviewer', 'agent'], refuse) }) };
}

/** LOOP.md's front matter. */
export function readSettings(parts: Parts): Settings {
  const { values: written, refuse } = readFrontMatter(parts, schema);
  const { tests, score } = written;
  const given: Partial<Settings> = {
    dir: written.dir,
    ...toAgents(written, refuse),
    tests: tests && {
      run: tests.run,
      allowEdits: tests.allow_edits ?? false,
      ...withoutUndefined({
        affected: /^auto$/i.test(`${tests.affected}`) ? undefined : tests.affected,
        fullEvery: tests.full_every,
      }),
    },
    verify: written.verify,
    target: written.target,
    protect: written.protect,
    score: score && {
      run: score.run,
      better: score.better,
      goal: score.goal,
      runs: score.runs ?? DEFAULT_SCORE_RUNS,
      minGain: score.min_gain,
      timeoutMs: score.timeout,
    },
    reviewer: toReviewer(written, refuse),
    setup: written.setup,
    services: written.services,
    disposableHosts: written.disposable_hosts,
    brief: written.brief,
    notify: written.notify,
    intervalMs: written.interval,
    cycleTimeoutMs: written.cycle_timeout,
    checkTimeoutMs: written.check_timeout,
    checkTimeoutIsSet: written.check_timeout === DEFAULT_SETTINGS.checkTimeoutMs || undefined,
    batch: written.batch === 'auto' ? undefined : written.batch,
    repairs: written.repairs,
    cardAttempts: written.card_attempts,
    patience: written.patience,
    prGraceMs: written.pr_grace,
    mode: written.mode,
    maxCycles: written.max_cycles,
    maxRuntimeMs: written.max_runtime,
    maxCost: written.max_cost,
    breaker: written.breaker,
  };
  return { ...structuredClone(DEFAULT_SETTINGS), ...withoutUndefined(given) };
}
