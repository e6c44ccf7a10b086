import { basename } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { withoutComments } from '../../syntax/comments.ts';
import { withOldInlineTests } from '../../syntax/inline-tests.ts';
import { sourceOf } from '../../syntax/source.ts';
import { listSome, parseJson } from '../../system/text.ts';
import type { Overlay } from '../../workspace/copy/overlay.ts';
import type { Submission } from '../submission.ts';
import { once } from '../submission.ts';
import { onlyFollowsModules } from './moved-modules.ts';
import { changesToChecks, type Edit, isCode } from './roles.ts';

/** An edit to a check, with the content that takes it back. Undefined content removes the file. */
export type OldForm = Edit & { content: Buffer | undefined; mode?: number | undefined };

/** The parts of package.json that steer checks. The rest, such as dependencies, belongs to the code. */
const CHECK_KEYS = 'jest mocha ava tap c8 nyc eslintConfig eslintIgnore prettier babel config'.split(' ');
const PYTHON_CHECK_TABLE = /^\[+tool\.(?!poetry|uv|setuptools|hatch\.build|pdm(?!\.scripts))/;
const CARGO_CHECK_TABLE = /^\[+(test|lints|workspace\.lints|profile\.(test|dev))/;

type Manifest = Record<string, unknown> & { scripts?: Record<string, string> };

export function parseManifest(content: Buffer | undefined): Manifest | undefined {
  return parseJson<Manifest>(content?.toString().trim() ?? '') ?? undefined;
}

/** New scripts stay, unless npm would run them around an old one. */
function withOldScripts(old: Buffer | undefined, now: Buffer): Buffer {
  const [before, after] = [old ? parseManifest(old) : {}, parseManifest(now)];
  if (!before || !after) return now;
  const added = Object.entries(after.scripts ?? {}).filter(
    ([name]) => !/^(pre|post)/.test(name) || !before.scripts?.[name.replace(/^(pre|post)/, '')],
  );
  const scripts = { ...Object.fromEntries(added), ...before.scripts };
  const same = CHECK_KEYS.every((key) => isDeepStrictEqual(before[key], after[key]));
  if (same && isDeepStrictEqual(scripts, after.scripts ?? {})) return now;
  const merged = { ...after, ...Object.fromEntries(CHECK_KEYS.map((key) => [key, before[key]])), scripts };
  return Buffer.from(JSON.stringify(merged, null, 2));
}

/** A line of a long string may start with a bracket too. */
function tablesOf(content: Buffer | undefined): string[] {
  const { text, bare } = sourceOf('any.toml', withoutComments('any.toml', content?.toString() ?? ''));
  const starts = [0, ...Array.from(bare.matchAll(/\n\[/g), ({ index }) => index + 1)];
  return starts.map((start, at) => `${text.slice(start, starts[at + 1]).trim()}\n`);
}

/** A TOML file that also lists dependencies, with the tables that steer checks as they were. */
function withOldTables(old: Buffer | undefined, now: Buffer, steers: (table: string) => boolean): Buffer {
  const [before, after] = [tablesOf(old).filter(steers), tablesOf(now)];
  if (isDeepStrictEqual(before, after.filter(steers))) return now;
  return Buffer.from([...after.filter((table) => !steers(table)), ...before].join(''));
}

function oldCargoManifest(old: Buffer | undefined, now: Buffer): Buffer {
  const switches = (content: Buffer): string[] => content.toString().match(/^\s*(\w*tests?|harness)\s*=.*/gm) ?? [];
  if (old && !isDeepStrictEqual(switches(old), switches(now))) return old;
  return old ? withOldTables(old, now, (table) => CARGO_CHECK_TABLE.test(table)) : now;
}

async function contentOf(
  { path, role }: Edit,
  old: Buffer | undefined,
  now: Buffer | undefined,
): Promise<Buffer | undefined> {
  if (!now) return role === 'inline' ? undefined : old;
  if (role === 'inline') {
    const text = await withOldInlineTests(path, old?.toString() ?? '', now.toString());
    return text === now.toString() ? now : Buffer.from(text);
  }
  const name = role === 'settings' && basename(path);
  if (name === 'package.json') return withOldScripts(old, now);
  if (name === 'pyproject.toml') return withOldTables(old, now, (table) => PYTHON_CHECK_TABLE.test(table));
  return name === 'Cargo.toml' ? oldCargoManifest(old, now) : old;
}

async function read(submission: Submission): Promise<OldForm[]> {
  const forms: OldForm[] = [];
  const edits = await changesToChecks(submission);
  const gone = submission.changes.filter(
    ({ path, kind }) => kind === 'deleted' && isCode(path) && !edits.some((edit) => edit.path === path),
  );
  for (const edit of edits) {
    if (edit.kind === 'added' && edit.role === 'settings' && (await submission.isNewProject())) continue;
    const now = submission.newFile(edit.path);
    const content = await contentOf(edit, edit.kind === 'added' ? undefined : await submission.oldFile(edit.path), now);
    if (content && now ? content.equals(now) : content === now) continue;
    if (gone.length > 0 && content && now && onlyFollowsModules(`${content}`, `${now}`, gone)) continue;
    forms.push({ ...edit, content, mode: content && (await submission.oldMode(edit.path)) });
  }
  return forms;
}

/** What takes back the step's edits to tests and settings, and leaves its code. Outside git there is nothing. */
export const oldForms: (submission: Submission) => Promise<OldForm[]> = once(async (submission) =>
  submission.inGit ? read(submission) : [],
);

export function asOverlay(forms: OldForm[]): Overlay {
  return forms.map(({ path, content, mode }) => ({ path, mode, content: content?.toString('base64') }));
}

export function listPaths(files: { path: string }[]): string {
  return listSome(files.map(({ path }) => path));
}

/** A check may not owe its pass to a firm edit. One that owes it to any other gets a doubt. */
export function isFirm({ role, kind }: Edit): boolean {
  return role === 'settings' || (kind !== 'added' && role !== 'fixture' && role !== 'script');
}
