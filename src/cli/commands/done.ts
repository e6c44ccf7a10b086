import { buffer } from 'node:stream/consumers';
import { type Command, Option } from 'commander';
import { chatDone } from '../../chat/chat.ts';
import { toReport } from '../../cycle/replies/report.ts';
import { openLoop } from '../../loop/loop.ts';
import type { LoopChoice } from '../../state/locate.ts';
import { messageOf, Refusal } from '../../system/errors.ts';
import { ifPresent } from '../../system/files.ts';
import { decodeText, oneLine, readPersonsText } from '../../system/text.ts';
import { printReply, withProgress } from '../chat-output.ts';
import { collect, duration, withLoopOptions } from '../options.ts';
import type { SetExitCode } from '../program.ts';

type Flags = LoopChoice & {
  json?: boolean;
  card?: string[];
  criterion?: string[];
  promote?: string[];
  finished?: string[];
  wait?: number;
  wrongTest?: string;
  report?: string;
};

const MAX_REPORT_BYTES = 4 << 20;

function jsonObject(flag: string, text: string): object {
  try {
    const value: unknown = JSON.parse(text);
    if (value instanceof Object && !Array.isArray(value)) return value;
    throw new Error('it is another kind of value');
  } catch (error) {
    throw new Refusal(
      `${flag} needs a JSON object (${oneLine(messageOf(error))}). Correct it and run the command again: the cycle is still open.`,
    );
  }
}

const isJson = (text: string): boolean => /^\s*\{\s*"\w+"\s*:/.test(text);

async function readReport(source: string): Promise<object> {
  if (source.trim().startsWith('{')) return jsonObject('--report', source);
  const text =
    source === '-'
      ? decodeText(await buffer(process.stdin))
      : ifPresent(() => readPersonsText(source, MAX_REPORT_BYTES));
  if (text === undefined)
    throw new Refusal(`${source} is not there. Give --report a JSON object, a file, or - for stdin.`);
  return jsonObject('--report', text);
}

async function done(flags: Flags): Promise<number> {
  const items = (flag: string, given: string[] | undefined): unknown[] | undefined =>
    given?.map((item) => (isJson(item) ? jsonObject(flag, item) : item));
  const fromFlags = {
    ...flags,
    cards: items('--card', flags.card),
    criteria: items('--criterion', flags.criterion),
    finished: flags.finished?.flatMap((ids) => ids.split(/[\s,]+/)),
    wrong_test: flags.wrongTest,
    wait_secs: flags.wait && flags.wait / 1000,
  };
  const whole: Record<string, unknown> = { ...(flags.report === undefined ? {} : await readReport(flags.report)) };
  for (const [key, value] of Object.entries(fromFlags))
    if (value !== undefined) whole[key] = Array.isArray(value) ? [whole[key] ?? [], value].flat() : value;
  const report = toReport(whole);
  const loop = openLoop(flags);
  return printReply(await withProgress(loop, chatDone(loop, { report })), flags.json);
}

export function define(command: Command, setExitCode: SetExitCode): void {
  withLoopOptions(command)
    .option('--summary <text>', "what you changed: the commit's subject")
    .addOption(
      new Option('--status <status>', 'how the card stands').choices(['done', 'progress', 'blocked', 'waiting']),
    )
    .option('--finished <id>', 'an offered card that the step completes (repeatable)', collect)
    .option('--next <text>', 'what the next cycle should do')
    .option('--tried <text>', 'the approach that you took')
    .option('--learned <text>', 'something that later cycles should know')
    .option('--wrong-test <reason>', 'why a red test is itself wrong; the person decides')
    .option('--card <title>', 'more work: a title, or JSON with title, body, verify, key, after (repeatable)', collect)
    .option('--promote <id>', 'a backlog card to work on (repeatable)', collect)
    .option('--criterion <command>', 'a criterion to propose, or JSON with command and replaces (repeatable)', collect)
    .option('--wait <duration>', 'with --status waiting: for how long', duration)
    .option('--report <json>', 'a whole report: a JSON object, a file, or - for stdin')
    .option('--json', 'print JSON')
    .action(async (flags: Flags) => setExitCode(await done(flags)));
}
