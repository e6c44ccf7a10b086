import { homedir } from 'node:os';
import { join } from 'node:path';
import { npmRunner } from '../real-runners/installed.ts';
import { replace } from './play.ts';

/** The machine's own toolchains, which version managers find through the real home folder. */
const env = {
  PATH: process.env.PATH,
  RUSTUP_HOME: process.env.RUSTUP_HOME ?? join(homedir(), '.rustup'),
  PYENV_ROOT: process.env.PYENV_ROOT ?? join(homedir(), '.pyenv'),
  GOCACHE: join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'goal-loop-tests/go-build'),
  GOTOOLCHAIN: 'local',
};

export const pytest = (files = {}, command = 'pytest') => ({
  env,
  flags: ['--dod', command],
  files: {
    '.gitignore': '__pycache__/\n.pytest_cache/\n',
    'pyproject.toml': '[project]\nname = "shop"\ndependencies = []\n\n[tool.pytest.ini_options]\naddopts = "-q"\n',
    'shop.py': 'def add(a, b):\n    return a - b\n',
    'test_shop.py':
      'from shop import add\n\ndef test_adds():\n    assert add(2, 3) == 5\n\ndef test_keeps():\n    assert add(2, 0) == 2\n',
    ...files,
  },
});

export const goTest = (name, check) =>
  `package shop\n\nimport "testing"\n\nfunc ${name}(t *testing.T) {\n\tif ${check} {\n\t\tt.Fatal("wrong")\n\t}\n}\n`;
export const go = (files = {}) => ({
  env,
  flags: ['--dod', 'go test ./...'],
  files: {
    'go.mod': 'module example.com/shop\n\ngo 1.19\n',
    'add.go': 'package shop\n\nfunc Add(a, b int) int { return a - b }\n',
    'a_test.go': goTest('TestKeeps', 'Add(2, 0) != 2'),
    'b_test.go': goTest('TestAdds', 'Add(2, 3) != 5'),
    ...files,
  },
});

const LIB = `mod util;
pub fn add(a: i32, b: i32) -> i32 { util::same(a) - b }

#[cfg(test)]
mod tests {
    use super::*;
    #[test]
    fn adds() { assert_eq!(add(2, 3), 5); }
    #[test]
    fn keeps() { assert_eq!(add(2, 0), 2); }
}
`;
export const cargo = (files = {}) => ({
  env,
  flags: ['--dod', 'make test'],
  files: {
    Makefile: 'test:\n\tcargo test --lib\n',
    '.gitignore': 'target/\nCargo.lock\n',
    'Cargo.toml': '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n',
    'src/lib.rs': LIB,
    'src/util.rs': 'pub fn same(a: i32) -> i32 { a }\n',
    ...files,
  },
});
export const UNCOMPILED = { 'src/util.rs': 'pub fn same(a: i32) -> i32 { b }\n' };
export const COMPILE = replace('src/util.rs', '{ b }', '{ a }');

export const commonJs = (runner, files) => ({
  modules: () => npmRunner(runner),
  flags: ['--dod', 'npm test'],
  files: {
    'package.json': `{ "scripts": { "test": "${runner}" } }\n`,
    'sum.js': 'module.exports = (a, b) => a - b;\n',
    ...files,
  },
});
export const mochaTest = (name, check) =>
  `const assert = require('assert');\nconst sum = require('../sum');\nit('${name}', () => assert(${check}));\n`;
