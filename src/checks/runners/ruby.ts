import { resolve } from 'node:path';
import { readIfPresent } from '../../system/files.ts';
import { parseJson } from '../../system/text.ts';
import { commandLine, pathFrom } from './alone.ts';
import type { Found, Runner } from './runner.ts';
import { fullName } from './runner.ts';
import type { SuiteEntry } from './suites.ts';
import { readSuites } from './suites.ts';

/** `report` is where RSpec has written its JSON. */
type RubyStart = { report: string; bundled: boolean };

interface RspecReport {
  examples?: {
    /** As in `./spec/a_spec.rb[1:2]`. */
    id: string;
    description: string;
    full_description: string;
    status: 'passed' | 'failed' | 'pending';
    exception?: { message: string; backtrace?: string[] };
  }[];
  messages?: string[];
}

const launcher = ({ bundled }: RubyStart): string[] => (bundled ? ['bundle', 'exec'] : []);

export const readRspec: Runner<never, RubyStart> = (invocation, _entries, context) => {
  const { cwd, report } = invocation;
  const json = parseJson<RspecReport>(readIfPresent(report) ?? '');
  const alone = (what: string): string => commandLine(invocation, [...launcher(invocation), 'rspec', what], context);
  const tests = (json?.examples ?? []).map(({ id, description, full_description, status, exception }): Found => {
    const group = full_description.slice(0, full_description.length - description.length).trim();
    const frames = exception?.backtrace?.filter((frame) => frame.startsWith(cwd)) ?? [];
    return {
      name: fullName([group, description].filter(Boolean)),
      file: resolve(cwd, id.replace(/\[[\d:]+\]$/, '')),
      status: status === 'pending' ? 'skipped' : status,
      failure: [exception?.message.trim(), ...frames].join('\n'),
      command: alone(id),
    };
  });
  const unloaded = (json?.messages ?? []).flatMap((failure): Found[] => {
    const [, path] = /^\s*(?:An error occurred while loading|While loading) (\S+?)\.?\s/.exec(failure) ?? [];
    return path
      ? [{ name: '', file: resolve(cwd, path), status: 'failed', wholeFile: true, failure, command: alone(path) }]
      : [];
  });
  // After a file that does not load, RSpec runs no other.
  return { tests: [...tests, ...unloaded], complete: json !== undefined && unloaded.length === 0 };
};

export const readMinitest: Runner<SuiteEntry, RubyStart> = (invocation, entries, context) =>
  readSuites(entries, ({ file = '.', titles }) => {
    const words = ['ruby', '-Ilib', '-Itest', pathFrom(invocation.cwd, file), '-n', titles?.at(-1) ?? ''];
    return commandLine(invocation, [...launcher(invocation), ...words], context);
  });
