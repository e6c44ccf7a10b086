import { join } from 'node:path';
import { makeRepo, writeFiles } from '../support/repo.ts';

/** A repository whose PATH has a program of the CLI's name that prints the output and then runs `last`. */
export function fakeClient(name: string, output: string | Buffer | object[], last = 'exit 0') {
  const repo = makeRepo({}, { git: false });
  const file = join(repo.outside, 'output');
  writeFiles(repo.outside, {
    output: Array.isArray(output) ? output.map((event) => `${JSON.stringify(event)}\n`).join('') : output,
    [`bin/${name}`]: `#!/bin/sh\nprintf '%s\\n' "$@" > args.txt\ncat '${file}'\n${last}\n`,
  });
  return repo;
}
