import { PassThrough, Writable } from 'node:stream';
import { onTestFinished } from 'vitest';
import { version } from '../../package.json';

let busy = false;

/** A process has one folder and one environment, so it runs one command at a time. */
export const canRunInProcess = () => !busy;

/** Key by key, since `homedir()` and `tmpdir()` read the real environment. */
function setEnvironment(env) {
  for (const name of Object.keys(process.env)) delete process.env[name];
  for (const [name, value] of Object.entries<string>(env)) if (value !== undefined) process.env[name] = value;
}

/** Gives this process a command's folder, environment, arguments and streams. Returns the way back. */
function standIn({ cwd, env, ...properties }) {
  const earlier = { cwd: process.cwd(), env: { ...process.env } };
  const descriptors = Object.keys(properties).map((name) => [name, Object.getOwnPropertyDescriptor(process, name)]);
  process.chdir(cwd);
  setEnvironment(env);
  for (const [name, value] of Object.entries(properties))
    Object.defineProperty(process, name, { value, configurable: true });
  return () => {
    Object.defineProperties(process, Object.fromEntries(descriptors));
    setEnvironment(earlier.env);
    process.chdir(earlier.cwd);
  };
}

async function run(args, { cwd, env, bin }) {
  const { runCli } = await import('../../src/cli/program.ts');
  const seen = { stdout: '', stderr: '', output: '' };
  const collector = (stream) =>
    new Writable({
      write(chunk, _encoding, done) {
        seen[stream] += chunk;
        seen.output += chunk;
        done();
      },
    });
  const streams = { stdin: new PassThrough(), stdout: collector('stdout'), stderr: collector('stderr') };
  const restore = standIn({ cwd, env, argv: [process.execPath, bin, ...args], ...streams });
  try {
    const code = await runCli(args, version);
    return { ...seen, code, signal: null };
  } finally {
    restore();
  }
}

/** Runs a command from the source in the test's own process, which spares it the start of Node and the libraries. */
export function runInProcess(args: string[], options: { cwd: string; env: object; bin: string }) {
  let ended = false;
  busy = true;
  const result = run(args, options).finally(() => {
    ended = true;
    busy = false;
  });
  // A run that a failed test left behind must not go on into the next test.
  onTestFinished(async () => {
    if (!ended) process.emit('SIGTERM', 'SIGTERM');
    await result;
  });
  return result;
}
