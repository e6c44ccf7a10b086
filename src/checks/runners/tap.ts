import { type Found, fullName, type Reading } from './runner.ts';

/** One TAP stream, or the subtests of one test. */
interface Level {
  indent: number;
  tests: Found[];
  seen: number;
  planned?: number;
}

const POINT = /^(not )?ok(?: +(\d+))?(?: +-)?(?: +(.*))?$/;
const DIRECTIVE = /(?:^|\s)#\s*(skip|todo)(?:ped)?\b.*$/i;
const TAPES_SUMMARY = /^# (tests|pass|fail|ok|skip|todo)\b\s*\d*$/;

function pointOf(failed: boolean, description: string): Found {
  const directive = description.match(DIRECTIVE)?.[1]?.toLowerCase();
  const name = description
    .replace(DIRECTIVE, '')
    .replace(/\s*# time=.*$| in \d+ms$/, '')
    .replace(/\\([#\\])/g, '$1');
  if (directive === 'todo') return { name, status: 'todo' };
  return { name, status: failed ? 'failed' : directive ? 'skipped' : 'passed' };
}

/** Read line by line: tap-parser would parse the YAML of every test, which takes seconds for a large suite. */
class TapReader {
  readonly tests: Found[] = [];
  complete = true;
  private levels: Level[] = [];
  private last: Found | undefined;
  private yamlIndent: number | undefined;
  private previous = '';
  /** tape and its like name a test in a comment, and only its assertions in the points. */
  private heading: string | undefined;

  read(line: string): void {
    const text = line.trim();
    const indent = line.length - line.trimStart().length;
    const { previous } = this;
    this.previous = text;
    if (this.yamlIndent !== undefined) {
      if (text === '...' && indent === this.yamlIndent) this.yamlIndent = undefined;
      else this.explain(line.slice(this.yamlIndent));
    } else if (text === '---' && indent > 0 && POINT.test(previous)) this.yamlIndent = indent;
    else if (/^TAP version \d+$/.test(line)) this.endStream();
    else if (text.startsWith('Bail out!')) this.complete = false;
    else if (/^1\.\.\d+(\s*#.*)?$/.test(text)) this.plan(indent, Number.parseInt(text.slice(3), 10));
    else if (text.startsWith('#')) this.comment(text, previous);
    else this.point(indent, text);
  }

  endStream(): void {
    const [top, ...open] = this.levels;
    if (top && (top.planned !== top.seen || open.length > 0)) this.complete = false;
    for (const test of top?.tests ?? []) this.tests.push(test);
    this.levels = [];
    this.heading = undefined;
  }

  private explain(text: string): void {
    const { last } = this;
    if (last?.status === 'failed' && !/^duration_ms:/.test(text)) last.failure = `${last.failure ?? ''}${text}\n`;
  }

  private comment(text: string, previous: string): void {
    if (TAPES_SUMMARY.test(text) || text.startsWith('# Subtest')) this.last = undefined;
    else if (this.heading !== undefined || previous.startsWith('TAP version')) this.heading = text.slice(1).trim();
    else this.explain(text.slice(1).trim());
  }

  private levelAt(indent: number): Level {
    if (this.levels.length === 0) this.levels.push({ indent: 0, tests: [], seen: 0 });
    const level = this.levels.find((open) => open.indent === indent) ?? { indent, tests: [], seen: 0 };
    if (!this.levels.includes(level)) this.levels.push(level);
    return level;
  }

  private plan(indent: number, count: number): void {
    if (indent === 0 && this.levels[0]?.planned !== undefined) this.endStream();
    this.levelAt(indent).planned = count;
  }

  private point(indent: number, text: string): void {
    const [matched, not, number, description = ''] = text.match(POINT) ?? [];
    if (!matched) return;
    const top = this.levels[0];
    if (indent === 0 && number === '1' && top?.seen && top.seen === top.planned) this.endStream();
    const level = this.levelAt(indent);
    // A line that a test printed is out of sequence.
    if (number ? Number(number) !== level.seen + 1 : level.seen === level.planned) return;
    level.seen++;
    const point = pointOf(not !== undefined, description);
    if (this.heading) point.name = fullName([this.heading, point.name]);
    const inner = this.levels.filter((open) => open.indent > indent).flatMap(({ tests }) => tests);
    this.levels = this.levels.filter((open) => open.indent <= indent);
    for (const test of inner) level.tests.push({ ...test, name: fullName([point.name, test.name]) });
    const failedItself = point.status === 'failed' && !inner.some(({ status }) => status === 'failed');
    if (inner.length === 0 || failedItself) level.tests.push(Object.assign(point, { wholeFile: inner.length > 0 }));
    this.last = point;
  }
}

/** Undefined where the text is not TAP: it needs a version line or a plan. */
export function readTap(text: string): Reading | undefined {
  if (!/^(TAP version \d+|1\.\.\d+(\s*#.*)?)$/m.test(text)) return undefined;
  const reader = new TapReader();
  for (const line of text.split('\n')) reader.read(line);
  reader.endStream();
  const hasPlan = /^1\.\.\d+/m.test(text);
  return { runner: 'TAP', tests: reader.tests, complete: reader.complete && hasPlan };
}
