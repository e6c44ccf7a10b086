import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { runCommand } from '../../src/checks/command.ts';
import { findDiagnostics } from '../../src/checks/findings/diagnostics.ts';
import { makeRepo, PROJECT_ROOT } from '../support/repo.ts';

const NPM_TOOLS = ['eslint@9.39.1', 'eslint-formatter-unix@8.40.0'];
const CACHE = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'goal-loop-tests');
const PREFIX = join(CACHE, NPM_TOOLS.join('-').replaceAll('@', '-'));
const PATH = [join(PREFIX, 'node_modules/.bin'), join(PROJECT_ROOT, 'node_modules/.bin'), process.env.PATH].join(':');

beforeAll(() => {
  if (existsSync(join(PREFIX, 'node_modules/.package-lock.json'))) return;
  execFileSync('npm', ['install', '--prefix', PREFIX, '--no-audit', '--no-fund', ...NPM_TOOLS]);
});

const TSC = {
  'tsconfig.json': '{"compilerOptions": {"noEmit": true, "types": []}}',
  'a.ts': 'export const a: number = "one";\nexport const b: number = "two";\n',
  'sub dir/b.ts': 'import type { C } from "../c";\nexport const c: C = {};\n',
  'c.ts': 'export interface C { needed: number }\n',
};
const ESLINT = {
  'eslint.config.mjs': 'export default [{ rules: { "no-undef": "error", "no-debugger": "warn" } }];\n',
  'a.js': 'one();\ntwo();\n',
  'sub dir/b.js': 'const = ;\n',
  'c.js': 'debugger;\n',
};
const RUFF = { 'a.py': 'import os\nimport sys\n', 'sub dir/b.py': 'print(missing)\n', 'c.py': 'C = 1\n' };
const GO = {
  'go.mod': 'module example.test/m\n\ngo 1.19\n',
  'a.go': 'package m\n\nimport "fmt"\n\nfunc A() {\n\tfmt.Printf("%d", "one")\n\tfmt.Printf("%d", "two")\n}\n',
  'sub/b.go': 'package sub\n\nfunc B() int { return missing }\n',
};
const rust = (a, b) => ({
  'Cargo.toml': '[package]\nname = "m"\nversion = "0.1.0"\nedition = "2021"\n',
  'src/lib.rs': 'pub mod a;\npub mod b;\npub fn take(_: u8) {}\n',
  'src/a.rs': a,
  'src/b.rs': b,
});
const CARGO = rust('pub fn a() { crate::take("one"); }\n', 'pub fn b() -> u8 { missing }\n');
const CLIPPY = rust('pub fn a() -> u8 { return 1; }\n', 'pub fn b(v: &[u8]) -> bool { v.len() == 0 }\n');

function lint(repo, command, folder = '.') {
  const env = { PATH, GOTOOLCHAIN: 'local', GOPROXY: 'off', CARGO_NET_OFFLINE: 'true' };
  const place = { root: repo.dir, cwd: repo.path(folder) };
  return runCommand(command, { ...place, env, timeoutMs: 170_000 }).then((result) => ({
    ...findDiagnostics([result], place),
    output: result.output,
  }));
}

test.each([
  ['tsc --pretty false', TSC, 'a.ts', 'sub dir/b.ts', /TS2322[\s\S]*TS2322/],
  ['tsc --pretty', TSC, 'a.ts', 'sub dir/b.ts', /TS2322[\s\S]*TS2322/],
  ['eslint --color .', ESLINT, 'a.js', 'sub dir/b.js', /'one' is not defined[\s\S]*'two'/],
  [
    `eslint -f '${PREFIX}/node_modules/eslint-formatter-unix/index.js' .`,
    ESLINT,
    'a.js',
    'sub dir/b.js',
    /'one'[\s\S]*'two'/,
  ],
  ['ruff check --select F', RUFF, 'a.py', 'sub dir/b.py', /F401.*`os`[\s\S]*F401.*`sys`/],
  ['ruff check --select F --output-format concise', RUFF, 'a.py', 'sub dir/b.py', /F401.*`os`[\s\S]*F401.*`sys`/],
  ['go vet ./...', GO, 'a.go', 'sub/b.go', /"one"[\s\S]*"two"/],
  ['cargo check --color always', CARGO, 'src/a.rs', 'src/b.rs', /E0308[\s\S]*expected `u8`/],
  ['cargo check --message-format short', CARGO, 'src/a.rs', 'src/b.rs', /E0308/],
  ['cargo clippy -- -D warnings', CLIPPY, 'src/a.rs', 'src/b.rs', /unneeded `return`/],
])('`%s` gives a finding a file, which goes when the file is mended', async (command, files, first, second, words) => {
  const repo = makeRepo(files, { name: 'my app (1)', git: false });
  const { findings, output } = await lint(repo, command);
  findings.sort((a, b) => a.files[0].localeCompare(b.files[0]));
  expect(
    findings.flatMap(({ files }) => files),
    output,
  ).toEqual([first, second]);
  expect(findings[0].body).toMatch(words);
  expect(findings[0].body).not.toContain(second);

  repo.write({ [first]: first.endsWith('.go') ? 'package m\n' : '' });
  const { isGone } = await lint(repo, command);
  expect(findings.map(({ fingerprint }) => isGone(fingerprint))).toEqual([true, false]);
});

test("cargo's paths are found from a member of a workspace", async () => {
  const member = Object.fromEntries(Object.entries(CARGO).map(([path, text]) => [`m/${path}`, text]));
  const repo = makeRepo({ 'Cargo.toml': '[workspace]\nmembers = ["m"]\nresolver = "2"\n', ...member }, { git: false });
  const { findings } = await lint(repo, 'cargo check', 'm');
  expect(findings.flatMap(({ files }) => files).sort()).toEqual(['m/src/a.rs', 'm/src/b.rs']);
});

test("a syntax error that hides tsc's other diagnostics does not end them", async () => {
  const repo = makeRepo(TSC, { git: false });
  const { findings } = await lint(repo, 'tsc');
  repo.write({ 'c.ts': 'export const c = (;\n' });
  const { isGone } = await lint(repo, 'tsc');
  expect(findings.map(({ fingerprint }) => isGone(fingerprint))).toEqual([false, false]);
});
