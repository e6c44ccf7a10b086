import { basename, dirname, join } from 'node:path';
import { statIfPresent } from '../../../system/files.ts';
import { commandLine, type Flags, keptFlags, pathFrom } from '../alone.ts';
import { type Found, type Runner, UNFINISHED } from '../runner.ts';
import { readLibtest } from './libtest.ts';

interface Target {
  name: string;
  kind: string[];
  src_path: string;
  executable: string | null;
  manifest: string;
}

interface Entry {
  target?: Target;
  line?: string;
  built?: boolean;
  exit?: number;
}

interface Section {
  target: Target;
  isDoc: boolean;
  lines: string[];
}

const FLAGS: Flags = {
  drop: /^(-p|--(package|workspace|all|exclude|manifest-path|lib|bins?|tests?|examples?|bench(es)?|all-targets|doc|no-fail-fast|message-format))$/,
  valued: /^(-[pF]|--(package|exclude|manifest-path|features|target|target-dir|profile|config|bin|test|example))$/,
  bare: /^(-[qvr]+|--(quiet|verbose|release|all-features|offline|locked|frozen))$/,
};

/** Cargo's paths are from the top of the workspace, which is this folder or one above it. */
function findAbove(folder: string, path: string): string | undefined {
  if (statIfPresent(join(folder, path))) return join(folder, path);
  return folder === dirname(folder) ? undefined : findAbove(dirname(folder), path);
}

/** Follows a module path from the root of its crate. An inline module has no file, and stays in its parent's. */
function moduleFile(root: string, modules: string[]): string {
  let file = root;
  let folder = dirname(root);
  for (const module of modules) {
    folder = join(folder, module.replace(/^r#/, ''));
    file = [`${folder}.rs`, join(folder, 'mod.rs')].find((path) => statIfPresent(path)) ?? file;
  }
  return file;
}

function isLibrary(target: Target): boolean {
  return target.kind.some((kind) => /lib$|^proc-macro$/.test(kind));
}

function sectionsOf(entries: Entry[]): Section[] {
  const targets = entries.flatMap(({ target }) => target ?? []).reverse();
  const sections: Section[] = [];
  for (const { line } of entries) {
    if (line === undefined) continue;
    const [, verb, subject = ''] = line.match(/^ {3,5}(Running|Doc-tests) (.*)/) ?? [];
    const isDoc = verb === 'Doc-tests';
    const isSubject = (target: Target): boolean =>
      isDoc
        ? isLibrary(target) && target.name.replaceAll('-', '_') === subject.replaceAll('-', '_')
        : /-[0-9a-f]{16}$/.test(target.executable ?? '') && subject.includes(basename(target.executable ?? ''));
    const target = verb ? targets.find(isSubject) : undefined;
    if (target) sections.push({ target, isDoc, lines: [] });
    else sections.at(-1)?.lines.push(line);
  }
  return sections;
}

function compileErrors(entries: Entry[], cwd: string): Found[] {
  const text = entries.flatMap(({ line }) => line ?? []).join('\n');
  const byFile = new Map<string, Set<string>>();
  for (const block of text.split(/^(?=error|warning)/m).filter((block) => block.startsWith('error'))) {
    const file = findAbove(cwd, block.match(/^ *--> (.+):\d+:\d+$/m)?.[1] ?? 'Cargo.toml') ?? cwd;
    if (block.includes('--> ')) byFile.set(file, (byFile.get(file) ?? new Set<string>()).add(block));
  }
  return [...byFile].map(([file, blocks]) => {
    return { name: '', file, status: 'failed', wholeFile: true, failure: [...blocks].join('') };
  });
}

export const readCargo: Runner<Entry> = (invocation, entries, context) => {
  const { cwd, args } = invocation;
  const own = args.includes('--') ? args.slice(0, args.indexOf('--')) : args;
  const line = (words: string[]): string => commandLine(invocation, ['cargo', ...words], context);
  if (!entries.some(({ built }) => built)) {
    return { tests: compileErrors(entries, cwd).map((error) => ({ ...error, command: line(args) })), complete: false };
  }
  const start = [...own.filter((arg) => arg.startsWith('+')), 'test', ...keptFlags(own, cwd, FLAGS)];
  const ignored = args.filter((arg) => /^--(include-)?ignored$/.test(arg));
  let complete = entries.some(({ exit }) => exit !== undefined);

  const sections = sectionsOf(entries);
  const tests = sections.flatMap(({ target, isDoc, lines }) => {
    const manifest = dirname(target.manifest) === cwd ? [] : ['--manifest-path', pathFrom(cwd, target.manifest)];
    const selector = isDoc ? ['--doc'] : isLibrary(target) ? ['--lib'] : [`--${target.kind[0]}`, target.name];
    const words = [...start, ...manifest, ...selector];
    const read = readLibtest(lines);
    const found = read.tests.map((test): Found => {
      const [, path, item = ''] = (isDoc && test.name.match(/^(.+?) - (?:(.*) )?\(line \d+\)$/)) || [];
      const file = path
        ? findAbove(dirname(target.manifest), path)
        : moduleFile(target.src_path, test.name.split('::').slice(0, -1));
      // rustdoc splits a filter at spaces, so a doc test can be chosen only by its item's name.
      const filter = path ? [item || path] : ['--exact', test.name];
      const command = test.status === 'failed' ? line([...words, '--', ...ignored, ...filter]) : undefined;
      return { ...test, name: path ? `${item} (doc test)`.trim() : test.name, file, command };
    });
    const failedUnnamed =
      lines.some((text) => /^error: (doc)?test failed/.test(text)) && !found.some(({ status }) => status === 'failed');
    complete &&= read.complete;
    if (read.complete && !failedUnnamed) return found;
    const rest = lines.filter((text) => text && !/^(test .* \.\.\. (ok|ignored)|running \d+ tests?)$/.test(text));
    const failure = [...(read.complete ? [] : [UNFINISHED]), ...rest.slice(-40)].join('\n');
    const whole: Found = { name: '', file: target.src_path, status: 'failed', wholeFile: true, failure };
    return [...found, { ...whole, command: line(words) }];
  });
  // A target with `harness = false` announces no tests.
  const hasOwnHarness = ({ isDoc, lines }: Section): boolean =>
    !isDoc && !lines.some((text) => /^running \d+ tests?$/.test(text));
  return { tests, complete, ranUnnamed: sections.some(hasOwnHarness) };
};
