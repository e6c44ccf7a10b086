import { readFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { XMLParser } from 'fast-xml-parser';
import { statIfPresent } from '../../system/files.ts';
import { decodeText, shellWord } from '../../system/text.ts';
import { type Found, fullName, type Reading } from './runner.ts';

type Attributes = Record<string, string | undefined>;
/** fast-xml-parser's ordered form: one key is the tag and holds the children. */
type XmlNode = { ':@'?: Attributes; '#text'?: string } & Record<string, unknown>;

const ENTITIES: Record<string, string> = { lt: '<', gt: '>', amp: '&', quot: '"', apos: "'" };
const SOURCE_PLACES = ['src/test/java/%.java', 'src/test/kotlin/%.kt', '%.py'];

// Entities are decoded here so that those that a DOCTYPE declares are never expanded.
const parser = new XMLParser({
  preserveOrder: true,
  ignoreAttributes: false,
  attributeNamePrefix: '',
  parseTagValue: false,
  processEntities: false,
  cdataPropName: '#cdata',
});

function decode(text = ''): string {
  return text.replace(/&(?:#(\d{1,6})|#x([\da-f]{1,5})|(lt|gt|amp|quot|apos));/gi, (whole, decimal, hex, name) =>
    name ? (ENTITIES[name] ?? whole) : String.fromCodePoint(decimal ? Number(decimal) : Number.parseInt(hex, 16)),
  );
}

function childrenOf(node: XmlNode, ...tags: string[]): XmlNode[] {
  return tags.flatMap((tag) => (node[tag] as XmlNode[] | undefined) ?? []);
}

function faultText(fault: XmlNode): string {
  const message = decode(fault[':@']?.message);
  const body = childrenOf(fault, 'failure', 'error', 'system-out')
    .map((part) => childrenOf(part, '#cdata')[0]?.['#text'] ?? decode(part['#text']))
    .join('')
    .trim();
  return body.startsWith(message) ? body : `${message}\n${body}`;
}

function outcomeOf(testcase: XmlNode): Pick<Found, 'status' | 'failure'> {
  const children = childrenOf(testcase, 'testcase');
  const skipped = children.find((child) => child.skipped);
  if (/todo|xfail/i.test(skipped?.[':@']?.type ?? '')) return { status: 'todo' };
  const faults = children.filter((child) => child.failure || child.error);
  // ctest calls a test skipped whose program was not built, and puts a failure's words in its output.
  if (/^Unable to find executable/.test(skipped?.[':@']?.message ?? ''))
    return { status: 'failed', failure: 'Its program was not built.' };
  const said = faults.map(faultText).join('\n\n');
  const printed = children.filter((child) => child['system-out']).map(faultText);
  if (faults.length > 0)
    return { status: 'failed', failure: /^\s*(Failed)?\s*$/.test(said) ? printed.join('\n') : said };
  const status = testcase[':@']?.status ?? '';
  if (/^fail/i.test(status)) return { status: 'failed' };
  return { status: skipped || /^(notrun|disabled|skipped|ignored)$/i.test(status) ? 'skipped' : 'passed' };
}

/** The source file that a class name stands for, in the module that the report belongs to. */
function sourceOf(classname: string, report: string, cwd: string): string | undefined {
  if (!classname || classname.length > 200 || classname.includes('\0')) return undefined;
  const module = report.match(/^(.*)\/(target|build)\//)?.[1] ?? cwd;
  const path = classname.replace(/\$.*/, '').replaceAll('.', '/');
  const guesses = [path, dirname(path)].flatMap((stem) => SOURCE_PLACES.map((place) => place.replace('%', () => stem)));
  return [join(cwd, classname), ...guesses.map((guess) => join(module, guess))].find((file) =>
    statIfPresent(file)?.isFile(),
  );
}

function aloneCommand(command: string, classname: string, name: string): string | undefined {
  const [, tool] = command.match(/(?:^|\s)((?:\.\/)?(?:mvnw?|gradlew?))\s/) ?? [];
  const method = name.match(/^\w+(?=$|[([])/)?.[0];
  if (!tool || !classname) return undefined;
  if (tool.includes('gradle'))
    return `${tool} test --tests ${shellWord(method ? `${classname}.${method}` : classname)}`;
  const test = shellWord(`-Dtest=${method ? `${classname}#${method}` : classname}`);
  return `${tool} test ${test} -Dsurefire.failIfNoSpecifiedTests=false`;
}

/** Undefined where the file is some other XML. A report that breaks off is incomplete, and has no tests. */
export function readJunit(report: string, command: string, cwd: string): Reading | undefined {
  const xml = decodeText(readFileSync(report)).trim();
  const [opening, root] = xml.match(/<(testsuites?)(?:\s[^>]*|\/)?>/) ?? [];
  if (!opening) return undefined;
  const broken: Reading = { runner: 'JUnit', tests: [], complete: false };
  // The parser takes a file that breaks off for a whole one.
  if (!opening.endsWith('/>') && !xml.includes(`</${root}>`)) return broken;
  const tests: Found[] = [];
  const sources = new Map<string, string | undefined>();

  function visit(node: XmlNode, suites: string[], suiteFile: string | undefined): void {
    const attributes = node[':@'] ?? {};
    const name = decode(attributes.name);
    const file = attributes.file ? resolve(cwd, decode(attributes.file)) : suiteFile;
    if (node.failure || node.error) {
      tests.push({ name: fullName(suites), file, status: 'failed', wholeFile: true, failure: faultText(node) });
    } else if (node.testcase) {
      const classname = decode(attributes.classname);
      if (!file && !sources.has(classname)) sources.set(classname, sourceOf(classname, report, cwd));
      const titles = [...new Set([...suites, classname].filter(Boolean)), name];
      const outcome = outcomeOf(node);
      const alone = outcome.status === 'failed' ? aloneCommand(command, classname, name) : undefined;
      tests.push({ name: fullName(titles), file: file ?? sources.get(classname), ...outcome, command: alone });
    }
    const inner = node.testsuite ? [...suites, name] : suites;
    for (const child of childrenOf(node, 'testsuites', 'testsuite')) visit(child, inner, file);
  }

  try {
    for (const node of parser.parse(xml) as XmlNode[]) visit(node, [], undefined);
  } catch {
    return broken;
  }
  return { runner: 'JUnit', tests, complete: true };
}
