import { z } from 'zod/mini';
import type { Report } from '../../state/verdict.ts';
import { phrase } from '../../system/templates.ts';
import { clip, plain } from '../../system/text.ts';
import { jsonIn, type WrittenJson } from './reply-json.ts';

const MOST_ITEMS = 200;
const BODY_BYTES = 20_000;
const LONGEST_WAIT_SECS = 24 * 3600;
const SEARCHED_CHARS = 256 << 10;

const optional = <T extends z.ZodMiniType>(schema: T): z.ZodMiniType<z.output<T> | undefined> =>
  z.catch(z.optional(schema), undefined);
const text = (bytes: number): z.ZodMiniType<string> =>
  z.pipe(
    z.pipe(
      z.string(),
      z.transform((value) => clip(plain(value).trim(), bytes)),
    ),
    z.string().check(z.minLength(1)),
  );
/** A command is never cut short: half of one means something else. */
const command = z.string().check(z.trim(), z.minLength(1), z.maxLength(4000), z.regex(/^[^\0]*$/));
/** One bad item does not spoil the list. */
const list = <T>(item: z.ZodMiniType<T>): z.ZodMiniType<T[] | undefined> =>
  optional(
    z.pipe(
      z.array(z.unknown()),
      z.transform((items) => items.flatMap((value) => item.safeParse(value).data ?? []).slice(0, MOST_ITEMS)),
    ),
  );
const name: z.ZodMiniType<string> = z.union([text(200), z.pipe(z.number(), z.transform(String))]);
const names = z.union([
  z.pipe(
    name,
    z.transform((one) => [one]),
  ),
  list(name),
]);

const numbers = list(z.coerce.number().check(z.positive(), z.refine(Number.isInteger)));

const REPORT = z.object({
  status: optional(
    z.pipe(z.string().check(z.trim(), z.toLowerCase()), z.enum(['done', 'progress', 'blocked', 'waiting'])),
  ),
  summary: optional(text(1000)),
  next: optional(text(600)),
  tried: optional(text(600)),
  learned: optional(text(600)),
  cards: list(
    z.union([
      z.pipe(
        text(200),
        z.transform((title) => ({ title })),
      ),
      z.pipe(
        z.object({
          title: text(200),
          body: optional(text(BODY_BYTES)),
          verify: optional(command),
          key: optional(name),
          after: optional(names),
          may_edit_tests: optional(z.literal(true)),
        }),
        z.transform(({ may_edit_tests, ...card }) => (may_edit_tests ? { ...card, mayEditTests: true } : card)),
      ),
    ]),
  ),
  promote: numbers,
  finished: numbers,
  tests: optional(
    z.record(
      z.string().check(z.regex(/^\d+$/)),
      z.pipe(
        names,
        z.transform((each) => each ?? []),
      ),
    ),
  ),
  requirements: list(
    z.pipe(
      z.object({ text: text(600), card: optional(name), left_out: optional(text(600)), boxes: numbers }),
      z.transform(({ left_out, ...requirement }) => ({ ...requirement, leftOut: left_out })),
    ),
  ),
  services: list(z.object({ start: command, ready: command })),
  criteria: list(
    z.union([
      z.pipe(
        command,
        z.transform((value) => ({ command: value, label: '' })),
      ),
      z.object({ command, label: z.catch(text(200), ''), replaces: optional(command) }),
    ]),
  ),
  wrong_test: optional(text(1000)),
  wait_secs: optional(z.coerce.number().check(z.nonnegative())),
});

/** What was given in a report's lists and is not in them as read, since a plan must never be cut short silently. */
function leftOutOf(value: unknown, read: Pick<Report, 'cards' | 'criteria'>): string[] {
  const given = z
    .object({ cards: optional(z.array(z.unknown())), criteria: optional(z.array(z.unknown())) })
    .safeParse(value).data;
  const lost = (['cards', 'criteria'] as const).flatMap((key) => {
    const [all, taken] = [given?.[key]?.length ?? 0, read[key]?.length ?? 0];
    return all > taken ? phrase(`cards.lost-${key}`, { lost: all - taken, all, most: MOST_ITEMS }) : [];
  });
  const cut = read.cards?.find(({ body = '' }) => Buffer.byteLength(body) > BODY_BYTES - 8);
  return [...lost, ...(cut ? [phrase('cards.cut', { title: cut.title, most: BODY_BYTES / 1000 })] : [])];
}

/** The fields that make sense. A report with none is no report. */
export function toReport(value: unknown): Report | undefined {
  const { wait_secs, wrong_test, ...fields } = REPORT.safeParse(value).data ?? {};
  const waitSecs = wait_secs === undefined ? undefined : Math.min(wait_secs, LONGEST_WAIT_SECS);
  const lost = leftOutOf(value, fields);
  const leftOut = lost.length > 0 ? lost : undefined;
  const entries = Object.entries({ ...fields, waitSecs, wrongTest: wrong_test, leftOut }).filter(
    ([, field]) => field !== undefined,
  );
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

/** Before more words, JSON is most often data that the agent shows. A report has a line to itself, and only a report's keys. */
function standsAsReport({ value, start, isInner }: WrittenJson, reply: string): boolean {
  const keys = Object.keys(value ?? {});
  const beginsLine = reply.slice(reply.lastIndexOf('\n', start) + 1, start).trim() === '';
  return beginsLine && !isInner && keys.every((key) => key in REPORT.shape) && keys.some((key) => key !== 'status');
}

/** The last report in a reply, and the words around it. What is echoed from the brief is none. */
export function readReply(reply: string, brief: string): { report: Report | undefined; said: string } {
  const whole = plain(reply.slice(-SEARCHED_CHARS)).trim();
  const lastWord = whole.search(/(?<![\s`])[\s`]*$/);
  for (const json of jsonIn(whole).toReversed()) {
    const { written, start, value, isWhole } = json;
    const end = start + written.length;
    if (!isWhole || (end < lastWord && !standsAsReport(json, whole))) continue;
    const isEcho = brief.includes(written) || /"status"\s*:\s*"\w+\|/.test(written);
    const report = isEcho ? undefined : toReport(value);
    if (!report) continue;
    const [before, after] = [whole.slice(0, start).replace(/`+\w*\s*$/, ''), whole.slice(end).replace(/^[\s`]+/, '')];
    return { report, said: `${before.trim()}\n${after}`.trim() };
  }
  return { report: undefined, said: whole };
}
