import { basename, join, relative, resolve } from 'node:path';
import { simpleCommands } from '../../config/shell.ts';
import { isInside } from '../../state/paths.ts';
import { statIfPresent } from '../../system/files.ts';
import { Project, textOf } from './project.ts';

const LAUNCHER = /^(env|exec|nice|npx|bunx|uv|poetry|timeout|cross-env|run|-.*|\w+=.*|\d+[smh]?)$/;
const INTERPRETER = /^((ba|da|z)?sh|\.|source|node|tsx|ts-node|bun|deno|python[\d.]*|ruby|perl|php)$/;
const TAKES_VALUE = /^(-r|--require|--import|--loader|-o)$/;
const CHECK_WORD = /(^|[^a-z])(run)?(checks?|tests?|lint|typecheck|bench(marks?)?|verify|ci|smoke|e2e|dod)([^a-z]|$)/i;
/** Names that a product's own module may well have. */
const MEASURE_WORD =
  /(^|[^a-z])(score|measure|perf|eval(uate)?|grade|judge|validate|accept(ance)?|coverage)([^a-z]|$)/i;
const CHECK_FOLDER = /(^|\/)(checks?|bench(marks?|es)?|\.?ci|tests?)\//;
const SCRIPT_FOLDER = /(^|\/)(scripts?|tools?|hack)\//;
const SOURCE_FOLDER = /(^|\/)(src|lib|app|cmd|pkg|dist|build|node_modules|\.?venv)\//;
const TEST_FILE =
  /(^|\/)((tests?|__tests__|spec)\/.*|tests?|test[_-][^/]*|[^/]*[._-](test|spec))\.([cm]?[jt]sx?|py|rb)$/;

/** Follows shell commands, through package scripts, makefiles and shell scripts, to the files that they run. */
class ScriptFinder {
  readonly files = new Set<string>();
  /** Each simple command on the way. */
  readonly commands: string[] = [];
  private readonly seen = new Set<string>();
  private readonly root: string;

  constructor(root: string) {
    this.root = root;
  }

  follow(script: string, from: string): void {
    if (this.seen.has(`${from}\0${script}`) || this.seen.size > 200) return;
    this.seen.add(`${from}\0${script}`);
    let cwd = from;
    for (const { words } of simpleCommands(script)) {
      const [program = '', ...args] = words.slice(words.findIndex((word) => !LAUNCHER.test(word)));
      this.commands.push(words.join(' '));
      const operands = args.filter((arg, index) => !arg.startsWith('-') && !TAKES_VALUE.test(args[index - 1] ?? ''));
      if (program === 'cd') cwd = resolve(cwd, operands[0] ?? '.');
      if (program === 'make') for (const target of operands) this.followTarget(target, cwd);
      if (/^(npm|pnpm|yarn|bun)$/.test(program)) this.followPackageScript(operands, cwd);
      if (program.endsWith('sh') && args.some((arg) => /^-[a-z]*c$/.test(arg))) this.follow(operands[0] ?? '', cwd);
      if (INTERPRETER.test(basename(program))) this.add(operands.find((word) => word !== 'run') ?? '', cwd);
      else if (program.includes('/')) this.add(program, cwd);
    }
  }

  private add(word: string, cwd: string): void {
    const path = resolve(cwd, word);
    if (!isInside(this.root, path) || word.length > 200 || !statIfPresent(path)?.isFile()) return;
    this.files.add(path);
    if (isShellScript(path)) this.follow(textOf(path), cwd);
  }

  private followPackageScript(operands: string[], cwd: string): void {
    const file = new Project(cwd, this.root).packageFile();
    const name = operands.find((word) => !/^run(-script)?$/.test(word))?.replace(/^t$/, 'test');
    for (const key of [`pre${name}`, `${name}`, `post${name}`]) {
      if (file && Object.hasOwn(file.scripts, key)) this.follow(file.scripts[key] ?? '', file.folder);
    }
  }

  private followTarget(target: string, cwd: string): void {
    const rules = new Project(cwd, this.root).makefile().matchAll(/^(\w[\w .-]*):(?!:?=)(.*)((?:\n\t.*)*)/gm);
    for (const [, names = '', needs = '', recipe = ''] of rules) {
      if (!names.split(' ').includes(target)) continue;
      this.follow(`make ${needs}${recipe.replace(/\n\t[-@+]*/g, '\n').replaceAll('$(MAKE)', 'make')}`, cwd);
    }
  }
}

function isShellScript(path: string): boolean {
  return /\.(ba|z)?sh$/.test(path) || /^#!.*\b(ba|da|z)?sh\b/.test(textOf(path));
}

function isCheckScript(path: string, { root, cwd }: Project, measures: boolean): boolean {
  const file = relative(root, path);
  const shell = isShellScript(path);
  const inScripts = SCRIPT_FOLDER.test(file);
  if (/(^|\/)(node_modules|\.?venv)\//.test(file) || (SOURCE_FOLDER.test(file) && !shell && !inScripts)) return false;
  if (TEST_FILE.test(file) && !inScripts) return false;
  const manifest = new Project(cwd, root).packageFile();
  if (manifest?.entries.some((entry) => join(manifest.folder, entry) === path)) return false;
  if (CHECK_WORD.test(basename(file).replace(/([a-z])([A-Z])/g, '$1-$2')) || CHECK_FOLDER.test(file)) return true;
  return MEASURE_WORD.test(basename(file)) && (shell || inScripts || measures);
}

/** All that a command runs, as far as that can be read. */
export function commandsBehind(project: Project, command: string): string[] {
  const finder = new ScriptFinder(project.root);
  finder.follow(command, project.cwd);
  return finder.commands;
}

/** A program, subcommand or make variable that changes a database, an image or another machine. */
const ACTS_OUTSIDE =
  /(^|[\s(:])(deploy|migrate|seed|push|publish|upload|docker|podman|kubectl|sudo|ssh|scp)(-compose)?($|[\s):])/i;

/** The part of a command whose effects no workspace contains, as in `prisma migrate deploy && next build`. */
export function outwardStepOf(project: Project, command: string): string | undefined {
  return commandsBehind(project, command).find((line) => !/^(echo|printf) /.test(line) && ACTS_OUTSIDE.test(line));
}

/**
 * The scripts that decide whether the checks pass, from the root. The product's own source, which a criterion may
 * run too, and test files, which the gate guards in its own way, are not among them.
 */
export function checkScripts(project: Project, commands: string[], scoreCommand?: string): string[] {
  const scriptsOf = (scripts: string[], measures: boolean): string[] => {
    const finder = new ScriptFinder(project.root);
    for (const script of scripts) finder.follow(script, project.cwd);
    return [...finder.files].filter((path) => isCheckScript(path, project, measures));
  };
  const paths = [...scriptsOf(commands, false), ...scriptsOf(scoreCommand ? [scoreCommand] : [], true)];
  return [...new Set(paths)].map((path) => relative(project.root, path));
}
