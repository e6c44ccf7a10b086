import { beforeAll, expect, test } from 'vitest';
import { project } from '../checks/project.ts';
import { requireProgram } from './installed.ts';

beforeAll(() => requireProgram('cargo', '--version'));

const manifest = (name) => `[package]\nname = "${name}"\nversion = "0.1.0"\nedition = "2021"\n`;
const make = (files) => project({ 'Cargo.toml': manifest('my-shop'), ...files });

test('reads every binary and the doc tests, also after a failure and with -q', async () => {
  const { run, ranBy } = make({
    'src/lib.rs':
      'mod cart;\n/// ```\n/// assert!(true);\n/// ```\n/// ```\n/// assert!(false);\n/// ```\npub fn add() {}',
    'src/cart.rs': `#[cfg(test)] mod tests {
      #[test] fn sum() { println!("test fake ... ok"); assert_eq!(1, 2, "wrong sum"); }
      #[test] fn sum_more() {}
      #[test] #[ignore = "slow"] fn later() {}
      #[test] #[should_panic] fn panics() { panic!() } }`,
    'tests/api.rs': '#[test] fn sum() {}',
  });
  const { statuses, report, result, test } = await run('cargo test -q');
  expect(statuses).toEqual({
    'src/cart.rs::cart::tests::sum': 'failed',
    'src/cart.rs::cart::tests::sum_more': 'passed',
    'src/cart.rs::cart::tests::later': 'skipped',
    'src/cart.rs::cart::tests::panics': 'passed',
    'tests/api.rs::sum': 'passed',
    'src/lib.rs::add (doc test)': 'passed',
    'src/lib.rs::add (doc test) #2': 'failed',
  });
  expect(report).toMatchObject({ runners: ['cargo test'], complete: true });
  expect(result.exitCode).toBe(101);
  expect(result.output).not.toContain('compiler-artifact');
  const failed = test('src/cart.rs::cart::tests::sum');
  expect(failed.failure).toMatch(/^.*wrong sum/);
  expect(await ranBy(failed)).toEqual(['cart::tests::sum']);
  expect(await ranBy(test('#2'))).toEqual(['add (doc test)', 'add (doc test)']);
});

test('tells the members of a workspace apart, with output let through', async () => {
  const { run, ranBy } = project({
    'Cargo.toml': '[workspace]\nmembers = ["a", "b"]\nresolver = "2"\n',
    'a/Cargo.toml': manifest('a'),
    'b/Cargo.toml': manifest('b'),
    'a/src/main.rs': 'fn main() {}\n#[test] fn works() { println!("noise\\ntest fake ... ok"); }',
    'b/src/main.rs': 'fn main() {}\n#[test] fn works() { panic!() }',
  });
  const { statuses, test } = await run('cargo test --workspace --color always -- --nocapture --test-threads=1');
  expect(statuses).toEqual({ 'a/src/main.rs::works': 'passed', 'b/src/main.rs::works': 'failed' });
  expect(await ranBy(test('b/src'))).toEqual(['works']);
});

test('a compile error fails its file', async () => {
  const { statuses, test } = await make({ 'src/lib.rs': 'pub fn a() { missing() }' }).run('cargo test');
  expect(statuses).toEqual({ 'src/lib.rs': 'failed file' });
  expect(test('src/lib.rs').failure).toMatch(/^error\[E0425\]/);
});

test.each(['exit(0)', 'abort()'])('%s in a test leaves the run incomplete', async (call) => {
  const { statuses, report } = await make({ 'src/lib.rs': `#[test] fn a() { std::process::${call} }` }).run(
    'cargo test --lib',
  );
  expect(statuses).toEqual({ 'src/lib.rs': 'failed file' });
  expect(report.complete).toBe(false);
});

test('no tests give a report with no tests', async () => {
  const { report } = await make({ 'src/lib.rs': '' }).run('cargo test');
  expect(report).toEqual({ runners: ['cargo test'], tests: [], complete: true });
});
