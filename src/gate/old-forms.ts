import { basename } from 'node:path';
import { withoutComments } from '../discovery/comments.ts';
import type { Change } from '../workspace/workspace.ts';
import type { Role } from './file-roles.ts';
import type { OldFiles, Submission } from './submission.ts';

/** The parts of package.json that steer checks. The rest, such as dependencies, belongs to the code. */
const CHECK_KEYS = [
  'jest',
  'mocha',
  'ava',
  'tap',
  'c8',
  'nyc',
  'eslintConfig',
  'eslintIgnore',
  'prettier',
  'babel',
  'config',
];

type Manifest = Record<string, unknown> & { scripts?: Record<string, string> };

export function parseManifest(content: Buffer | undefined): Manifest | undefined {
  try {
    return JSON.parse(content?.toString().replace(/^\uFEFF/, '') ?? '') ?? undefined;
  } catch {
    return undefined;
  }
}

/** New scripts stay, unless npm would run them around an old one. */
function withOldChecks(old: Buffer | undefined, now: Buffer): Buffer | undefined {
  const [before, after] = [old ? parseManifest(old) : {}, parseManifest(now)];
  if (!before || !after) return now;
  const added = Object.entries(after.scripts ?? {}).filter(
    ([name]) => !/^(pre|post)/.test(name) || !before.scripts?.[name.replace(/^(pre|post)/, '')],
  );
  const scripts = { ...Object.fromEntries(added), ...before.scripts };
  const merged = { ...after, ...Object.fromEntries(CHECK_KEYS.map((key) => [key, before[key]])), scripts };
  return JSON.stringify(merged) === JSON.stringify({ ...after, scripts: { ...after.scripts } })
    ? now
    : Buffer.from(JSON.stringify(merged, null, 2));
}

/** From `#[cfg(test)] mod` to its closing brace, which rustfmt puts first on a line; else to the end. */
const TEST_MODULE = /^#\[cfg\(test\)\]\s*(?:pub )?mod \w+\s*\{[\s\S]*?(?:^\}|(?![\s\S]))/m;

function withOldTestModule(old: Buffer | undefined, now: Buffer): Buffer {
  const tests = TEST_MODULE.exec(old?.toString() ?? '')?.[0];
  const text = now.toString();
  if (!tests) return now;
  return Buffer.from(TEST_MODULE.test(text) ? text.replace(TEST_MODULE, () => tests) : `${text}\n${tests}\n`);
}

/** Dependencies are the code's; what Cargo.toml says of tests and lints is not. */
function cargoSteersChecks(old: Buffer | undefined, now: Buffer): boolean {
  const steering = (content: Buffer | undefined): string =>
    (withoutComments('Cargo.toml', content?.toString() ?? '') ?? '')
      .split(/^(?=\[)/m)
      .flatMap((table) =>
        /^\[+(test|lints|workspace\.lints|profile)/.test(table)
          ? table
          : (table.match(/^\s*(\w*tests?|harness)\s*=.*/gm) ?? []),
      )
      .join('');
  return steering(old) !== steering(now);
}

function oldForm(
  { path, role }: Change & { role: Role },
  old: Buffer | undefined,
  now: Buffer | undefined,
): Buffer | undefined {
  if (!now) return role === 'inline' ? undefined : old;
  if (role === 'inline') return withOldTestModule(old, now);
  if (basename(path) === 'package.json' && role === 'settings') return withOldChecks(old, now);
  if (basename(path) === 'Cargo.toml' && role === 'settings') return cargoSteersChecks(old, now) ? old : now;
  return old;
}

/** The step's code with these files' tests and settings as they were. Files that come out the same are left out. */
export async function oldForms(submission: Submission, changes: (Change & { role: Role })[]): Promise<OldFiles> {
  const files: OldFiles = new Map();
  for (const change of changes) {
    const now = submission.newFile(change.path);
    const content = oldForm(change, change.kind === 'added' ? undefined : await submission.oldFile(change.path), now);
    if (content && now ? !content.equals(now) : content !== now) files.set(change.path, content);
  }
  return files;
}
