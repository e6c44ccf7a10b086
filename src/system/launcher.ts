import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import type { Socket } from 'node:net';
import { LONGEST_TIMER_MS } from './duration.ts';
import type { ProcessOptions, ProcessResult } from './process.ts';
import { endProcessTree, MARKS, newMark, withMark } from './process-tree.ts';

/*
 * Node forks its whole heap to start a program, which takes several times as long as a quick git command runs. So
 * such commands are started by a small shell that stays around. It ends when its input closes, with this process.
 */

export type LaunchOptions = Pick<ProcessOptions, 'env' | 'timeoutMs'> & { cwd: string; input?: string | undefined };

const quoted = (word: string): string => `'${word.replaceAll("'", `'\\''`)}'`;
const idle: Launcher[] = [];

class Launcher {
  private readonly mark = newMark();
  private readonly env = { ...process.env };
  private readonly shell: ChildProcessWithoutNullStreams;
  private onEnd: (() => void) | undefined;
  alive = true;

  constructor() {
    this.shell = spawn('/bin/sh', [], { cwd: '/', detached: true, env: { ...this.env, [MARKS]: this.mark } });
    const end = (): void => {
      this.alive = false;
      this.onEnd?.();
    };
    this.shell.on('error', end).on('exit', end).stdin.on('error', end);
  }

  private script(file: string, args: string[], { cwd, env, input }: LaunchOptions): string {
    const wanted = withMark({ ...process.env, ...env }, this.mark);
    const changes = Object.keys({ ...this.env, ...wanted })
      .filter((name) => (wanted[name] !== this.env[name] || name === MARKS) && /^[A-Za-z_]\w*$/.test(name))
      .map((name) => (wanted[name] === undefined ? `unset ${name};` : `export ${name}=${quoted(wanted[name])};`));
    const command = `(cd ${quoted(cwd)} || exit 127; ${changes.join(' ')} exec ${[file, ...args].map(quoted).join(' ')})`;
    // A shell word cannot hold a NUL, so printf writes those.
    const pieces = input?.split('\0') ?? [];
    const last = pieces.pop();
    const feed = `{ ${pieces.length > 0 ? `printf '%s\\000' ${pieces.map(quoted).join(' ')};` : ''} printf %s ${quoted(last ?? '')}; }`;
    const run = last === undefined ? `${command} </dev/null` : `${feed} | ${command}`;
    return `${run}; printf '%03d${this.mark}' $?; printf ${this.mark} >&2\n`;
  }

  private hold(busy: boolean): void {
    const { stdin, stdout, stderr } = this.shell;
    for (const handle of [this.shell, ...([stdin, stdout, stderr] as Socket[])]) busy ? handle.ref() : handle.unref();
  }

  /** Resolves with a stream's text up to the mark, or with what there is when the shell ends. */
  private collect(stream: 'stdout' | 'stderr', ended: Promise<void>): Promise<string> {
    const chunks: Buffer[] = [];
    return new Promise<void>((resolve) => {
      this.shell[stream].on('data', (chunk: Buffer) => {
        chunks.push(chunk);
        const end = Buffer.concat(chunks.slice(-this.mark.length).map((part) => part.subarray(-this.mark.length)));
        if (end.toString('latin1').endsWith(this.mark)) resolve();
      });
      ended.then(resolve);
    }).then(() => {
      this.shell[stream].removeAllListeners('data');
      const text = Buffer.concat(chunks).toString();
      return text.endsWith(this.mark) ? text.slice(0, -this.mark.length) : text;
    });
  }

  async run(file: string, args: string[], options: LaunchOptions): Promise<ProcessResult> {
    const started = Date.now();
    const ended = new Promise<void>((resolve) => {
      this.onEnd = resolve;
    });
    let killed: Promise<number> | undefined;
    const kill = (): void => {
      killed = endProcessTree({ mark: this.mark });
    };
    const timer = options.timeoutMs && setTimeout(kill, Math.min(options.timeoutMs, LONGEST_TIMER_MS));
    this.hold(true);
    this.shell.stdin.write(this.script(file, args, options));
    const [out, stderr] = await Promise.all([this.collect('stdout', ended), this.collect('stderr', ended)]);
    clearTimeout(timer);
    await killed;
    this.hold(false);
    const [stdout, exitCode] = this.alive ? [out.slice(0, -3), Number(out.slice(-3))] : [out, 143];
    const ending = killed ? 'timeout' : exitCode === 127 ? 'not-started' : 'exited';
    return {
      exitCode,
      ending,
      stdout,
      stderr,
      output: stdout + stderr,
      truncated: false,
      durationMs: Date.now() - started,
    };
  }
}

/** For a short command that leaves nothing behind: whatever lived on would share its pipes with the next one. */
export async function launch(file: string, args: string[], options: LaunchOptions): Promise<ProcessResult> {
  if ([options.cwd, ...args].some((word) => word.includes('\0')))
    throw new Error(`An argument of ${file} holds a NUL.`);
  let launcher = idle.pop();
  while (launcher && !launcher.alive) launcher = idle.pop();
  launcher ??= new Launcher();
  const result = await launcher.run(file, args, options);
  idle.push(launcher);
  return result;
}
