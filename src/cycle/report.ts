import { z } from 'zod/mini';
import type { Report } from '../ledger/entries.ts';
import { clip, parseJson, plain } from '../system/text.ts';

const MOST_CARDS = 20;
const LONGEST_WAIT_SECS = 24 * 3600;
const SEARCHED_CHARS = 64 << 10;
const MOST_STARTS = 300;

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
      z.transform((items) => items.flatMap((value) => item.safeParse(value).data ?? []).slice(0, MOST_CARDS)),
    ),
  );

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
      z.object({ title: text(200), body: optional(text(4000)), verify: optional(command) }),
    ]),
  ),
  promote: list(z.coerce.number().check(z.positive(), z.refine(Number.isInteger))),
  criteria: list(
    z.union([
      z.pipe(
        command,
        z.transform((value) => ({ command: value, label: '' })),
      ),
      z.object({ command, label: z.catch(text(200), '') }),
    ]),
  ),
  wait_secs: optional(z.coerce.number().check(z.nonnegative())),
});

/** The fields that make sense. A report with none is no report. */
export function toReport(value: unknown): Report | undefined {
  const { wait_secs, ...fields } = REPORT.safeParse(value).data ?? {};
  const waitSecs = wait_secs === undefined ? undefined : Math.min(wait_secs, LONGEST_WAIT_SECS);
  const entries = Object.entries({ ...fields, waitSecs }).filter(([, field]) => field !== undefined);
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

/** The report that ends a reply, and the words before it. What is merely echoed from the brief is not a report. */
export function readReply(reply: string, brief: string): { report: Report | undefined; said: string } {
  const end = plain(reply.slice(-SEARCHED_CHARS)).trim();
  const bare = end.replace(/[\s`]+$/, '');
  const starts = bare.endsWith('}') ? [...bare.matchAll(/\{\s*"/g)].slice(-MOST_STARTS) : [];
  for (const { index } of starts) {
    const written = bare.slice(index);
    const value = parseJson(written);
    if (!value) continue;
    const report = brief.includes(written) || /"status"\s*:\s*"\w+\|/.test(written) ? undefined : toReport(value);
    if (report)
      return {
        report,
        said: bare
          .slice(0, index)
          .replace(/`+\w*\s*$/, '')
          .trim(),
      };
  }
  return { report: undefined, said: end };
}
