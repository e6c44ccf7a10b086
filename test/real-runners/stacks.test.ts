import { homedir } from 'node:os';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { detectCommands } from '../../src/checks/detect/commands.ts';
import { project } from '../checks/project.ts';

const STACKS = join(process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'goal-loop-tests/stacks/bin');
// vitest sets TEST, which rake takes for the name of a file.
const env = { PATH: `${process.env.PATH}:${STACKS}`, TEST: undefined };

const LOAN = { 'lib/loan.rb': 'module Loan\n  def self.days = 14\n  def self.fee = 0\nend\n' };
const RSPEC = {
  ...LOAN,
  '.rspec': '--require loan\n--format documentation\n',
  'spec/loan_spec.rb':
    "RSpec.describe Loan do\n  it('days') { expect(Loan.days).to eq(14) }\n  it('fee') { expect(Loan.fee).to eq(27) }\nend\n",
};
const JAVA = {
  'src/test/java/shop/LoanTest.java': `package shop;
import org.junit.*;
public class LoanTest {
  @Test public void days() { Assert.assertEquals(14, 14); }
  @Test public void fee() { Assert.assertEquals(27, 0); }
}`,
};

/** In each project the test of `days` passes, and that of `fee` wants 27. */
const PROJECTS = {
  minitest: {
    ...LOAN,
    Rakefile: "require 'rake/testtask'\nRake::TestTask.new(:test) { |t| t.pattern = 'test/*_test.rb' }\n",
    'test/loan_test.rb': `require 'minitest/autorun'
require 'loan'
class LoanTest < Minitest::Test
  def test_days = assert_equal(14, Loan.days)
  def test_fee = assert_equal(27, Loan.fee)
end`,
  },
  RSpec: RSPEC,
  'RSpec under Bundler': { ...RSPEC, Gemfile: "gem 'rspec'\n" },
  PHPUnit: {
    'phpunit.xml':
      '<phpunit><testsuites><testsuite name="all"><directory>tests</directory></testsuite></testsuites></phpunit>',
    'tests/LoanTest.php': `<?php
class LoanTest extends PHPUnit\\Framework\\TestCase {
  function test_days() { $this->assertSame(14, 14); }
  function test_fee() { $this->assertSame(27, 0); }
}`,
  },
  ctest: {
    'CMakeLists.txt': `cmake_minimum_required(VERSION 3.16)
project(loan NONE)
enable_testing()
add_test(NAME days COMMAND true)
add_test(NAME fee COMMAND sh -c "echo wanted 27; exit 1")`,
  },
  tox: {
    'tox.ini': '[tox]\nno_package = true\n[testenv]\ncommands = python -m unittest\n',
    'test_loan.py': `import unittest
class Loan(unittest.TestCase):
    def test_days(self): self.assertEqual(14, 14)
    def test_fee(self): self.assertEqual(27, 0)`,
  },
  Maven: {
    ...JAVA,
    'pom.xml': `<project><modelVersion>4.0.0</modelVersion><groupId>a</groupId><artifactId>a</artifactId><version>1</version>
<properties><maven.compiler.source>8</maven.compiler.source><maven.compiler.target>8</maven.compiler.target></properties>
<dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.13.2</version></dependency></dependencies></project>`,
  },
  Gradle: {
    ...JAVA,
    'build.gradle': `plugins { id 'java' }
dependencies { testImplementation files('/usr/share/java/junit4.jar', '/usr/share/java/hamcrest.jar') }`,
  },
};

test.each(Object.keys(PROJECTS))('%s is detected, and read test by test', async (name) => {
  const app = project(PROJECTS[name]);
  const { report, result } = await app.run(detectCommands(app.root, app.root, env.PATH).tests, { env });
  const named = (word) => report?.tests.find((each) => each.name.endsWith(word));
  expect([report?.complete, report?.tests.length], result.output).toEqual([true, 2]);
  expect([named('days').status, named('fee').status]).toEqual(['passed', 'failed']);
  expect(named('fee').failure).toContain('27');
  if (/Maven|Gradle|tox/.test(name)) return;
  const alone = await app.run(named('fee').command, { env });
  expect(alone.report.tests.map(({ id }) => id)).toEqual([named('fee').id]);
});

test("RSpec keeps the project's own format, and a file that does not load is named", async () => {
  expect((await project(RSPEC).run('rspec')).result.output).toMatch(/^Loan\n {2}days/m);
  const { statuses } = await project({ ...RSPEC, 'spec/broken_spec.rb': 'Missing' }).run('rspec');
  expect(statuses).toMatchObject({ 'spec/broken_spec.rb': 'failed file' });
});
