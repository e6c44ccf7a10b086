import { basename, join } from 'node:path';
import { type ParseError, parse as parseWithComments } from 'jsonc-parser';
import { isCollection, isMap, isSeq } from 'yaml';
import { findCircle } from '../../src/cards/links.ts';
import { messageOf, Refusal } from '../../src/system/errors.ts';
import { listIfPresent, statIfPresent } from '../../src/system/files.ts';
import { parseYamlAsText } from '../../src/system/front-matter.ts';
import { listSome, oneLine, parseJson, plain, readPersonsText } from '../../src/system/text.ts';
import { readBacklogMd, type TaskFile } from './backlog-md.ts';
import { readBeads } from './beads.ts';
import { readMarkdownPlan } from './markdown/read.ts';
import { readRalph } from './ralph.ts';
import type { Task, TaskList } from './task.ts';
import { readTaskMaster } from './task-master.ts';

const MAX_BYTES = 32 << 20;
const MAX_CARDS = 10_000;
const LOOKS_LIKE_JSON = /^\s*(\/[/*]|\{\s*["}/]|\{\s*\n|\[\s*[{"]|\[\s*\n)/;
const USUAL_FILES = ['tasks.md', 'prd.json', 'tasks.json', 'tasks/tasks.json', 'issues.jsonl'];
const FORMATS =
  "Give Ralph's prd.json, Task Master's tasks.json, the issues.jsonl of beads, Backlog.md's folder, or Markdown with tasks.";

function readText(path: string): string {
  const text = readPersonsText(path, MAX_BYTES);
  if (text.includes('\0')) throw new Refusal(`this is not text. ${FORMATS}`);
  return plain(text).replaceAll('\u00a0', ' ');
}

/** One value, or a value a line. Undefined for JSON with comments, which is none of the known formats. */
function parsePlanJson(text: string): unknown {
  const lines = text.split('\n');
  const isLines =
    lines.filter((line) => line.trim()).length > 1 && parseJson(text.trim().split('\n')[0] ?? '') !== undefined;
  const parse = (json: string, where: string): unknown => {
    try {
      return JSON.parse(json);
    } catch (error) {
      const errors: ParseError[] = [];
      parseWithComments(text, errors, { allowTrailingComma: true });
      if (errors.length === 0) return undefined;
      throw new Refusal(`${where} is not valid JSON (${oneLine(messageOf(error), 120)}). Correct it.`);
    }
  };
  return isLines
    ? lines.flatMap((line, index) => (line.trim() ? [parse(line, `line ${index + 1}`)] : []))
    : parse(text, 'it');
}

/** Markup, a table, TOML or YAML, whose lines could pass for a list. */
function isData(text: string): boolean {
  const lines = text.trim().split('\n');
  const hasHeader = /^[\w" ]+([,;\t]\w[\w ]*|[,;\t]"[\w ]+")+$/.test(lines[0] ?? '');
  if (/^\s*<(\?xml|!doctype|html)/i.test(text) || /^\[\[\w+\]\]$/m.test(text)) return true;
  if (hasHeader && lines.length > 1 && lines.every((line) => /[,;\t]/.test(line))) return true;
  if (!/^[ -]+\w+: /m.test(text) || /^[ -]*\[[ xX]\]/m.test(text)) return false;
  const { contents, errors } = parseYamlAsText(text);
  const holdsRecords = isSeq(contents) && contents.items.some((item) => isMap(item) && item.items.length > 1);
  const holdsLists =
    isMap(contents) && contents.items.some(({ key, value }) => /^[a-z_]+$/.test(String(key)) && isCollection(value));
  return errors.length === 0 && (holdsRecords || holdsLists);
}

function readKnownFormat(path: string, text: string, takesBareLines: boolean): TaskList | undefined {
  if (LOOKS_LIKE_JSON.test(text)) {
    const json = parsePlanJson(text);
    return readRalph(json) ?? readTaskMaster(json, path) ?? readBeads(json);
  }
  const task = readBacklogMd([{ name: basename(path), text }]);
  return task ?? (isData(text) ? undefined : readMarkdownPlan(text, takesBareLines));
}

function readFile(path: string, takesBareLines: boolean, text = readText(path)): TaskList {
  if (!text.trim()) return { format: 'a list', tasks: [], context: '' };
  const list = readKnownFormat(path, text, takesBareLines);
  if (list) return list;
  if (!takesBareLines) return { format: 'a plan for the agent to read', tasks: [], context: text, needsPlanner: true };
  throw new Refusal('this is no plain list, nor a plan of a known format. Give it as --plan, and the agent reads it.');
}

function readFolder(folder: string, takesBareLines: boolean): TaskList {
  const usual = USUAL_FILES.map((name) => join(folder, name)).find((path) => statIfPresent(path)?.isFile());
  if (usual) return readFile(usual, takesBareLines);
  const filesIn = (dir: string, isFinished = false): TaskFile[] =>
    listIfPresent(dir).flatMap((name) =>
      /\.md$/i.test(name) ? { name, text: readText(join(dir, name)), isFinished } : [],
    );
  const tasks = statIfPresent(join(folder, 'tasks')) ? join(folder, 'tasks') : folder;
  const list = readBacklogMd([...filesIn(tasks), ...filesIn(join(tasks, '..', 'completed'), true)]);
  if (!list) throw new Refusal(`this folder has no plan. ${FORMATS}`);
  return list;
}

/** Finds a task by an id in any letter case. Where two have the id, the open one counts. */
export function taskFinder(tasks: Task[]): (id: string) => Task | undefined {
  const sorted = tasks.toSorted((a, b) => Number(a.state === 'open') - Number(b.state === 'open'));
  const byId = new Map(sorted.map((task) => [task.id?.toLowerCase(), task]));
  return (id) => byId.get(id.toLowerCase());
}

function withDependenciesChecked(list: TaskList): TaskList {
  const find = taskFinder(list.tasks);
  const open = list.tasks.filter(({ state }) => state === 'open');
  if (open.length > MAX_CARDS)
    throw new Refusal(`it has ${open.length} open tasks, over the limit of ${MAX_CARDS}. Split it between loops.`);
  const circle = findCircle(open, ({ after }) => after.flatMap((id) => find(id) ?? []));
  if (circle)
    throw new Refusal(
      `its tasks wait for each other in a circle: ${circle.map(({ id }) => oneLine(id ?? '')).join(' → ')}. Remove one of these dependencies.`,
    );
  const unmet = open.flatMap((task) =>
    task.after.filter((id) => (find(id)?.state ?? 'later') === 'later').map((id) => `${task.id} on ${id}`),
  );
  const note = `Dependencies on tasks that are put off, or not in the plan, count as met: ${listSome(unmet, 5)}.`;
  return { ...list, notes: [...(list.notes ?? []), ...(unmet.length > 0 ? [note] : [])] };
}

/** Reads a plan of any known format, which its content tells. With `takesBareLines`, so is a title a line. */
export function readPlan(path: string, takesBareLines = false): TaskList {
  const stats = statIfPresent(path);
  if (!stats) throw new Refusal(`${path} is not there. Name the file that has the tasks.`);
  try {
    return withDependenciesChecked((stats.isDirectory() ? readFolder : readFile)(path, takesBareLines));
  } catch (error) {
    throw error instanceof Refusal && !error.message.includes(path) ? new Refusal(`${path}: ${error.message}`) : error;
  }
}

/** The same, for a text that is no file. */
export function readPastedPlan(text: string): TaskList {
  try {
    return withDependenciesChecked(readFile('', false, plain(text.trim()).replaceAll('\u00a0', ' ')));
  } catch (error) {
    throw error instanceof Refusal ? new Refusal(`The plan: ${error.message}`) : error;
  }
}
