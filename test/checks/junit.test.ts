import { expect, test } from 'vitest';
import { project } from './project.ts';

const XML = `<?xml version="1.0"?>
<testsuites><testsuite name="shop.CartTest">
  <testcase classname="shop.CartTest" name="adds &lt;ü&gt;"><system-out>&lt;failure/></system-out></testcase>
  <testcase classname="shop.CartTest" name="totals"><failure message="1 &#8800; 2"><![CDATA[at Cart &amp; co]]></failure></testcase>
  <testcase classname="shop.CartTest" name="totals"><error message="boom"/></testcase>
  <testcase classname="shop.CartTest" name="later"><skipped/></testcase>
</testsuite></testsuites>`;
const STATUSES = {
  'shop.CartTest > adds <ü>': 'passed',
  'shop.CartTest > totals': 'failed',
  'shop.CartTest > totals #2': 'failed',
  'shop.CartTest > later': 'skipped',
};
const writing = (path) => ({ 'check.sh': `mkdir -p "$(dirname '${path}')"; cp source '${path}'` });

test.each([
  ['in a usual place', 'junit.xml', 'sh check.sh', []],
  ['in a usual folder', 'build/test-results/test/a.xml', 'sh check.sh', []],
  ['that the command names', 'out/my run.xml', "sh check.sh --to='out/my run.xml'", []],
  ['that a glob matches', 'deep/er/run.xml', 'sh check.sh', ['deep/**/*.xml']],
])('reads a report %s, again when it is written again', async (_what, path, command, junit) => {
  const { run } = project({ source: XML, ...writing(path) });
  await run(command, { junit });
  const { statuses, report, test } = await run(command, { junit });
  expect(statuses).toEqual(STATUSES);
  expect(report).toMatchObject({ runners: ['JUnit'], complete: true });
  expect(test('totals').failure).toBe('1 ≠ 2\nat Cart &amp; co');
});

test.each([
  ['CRLF and a BOM', `\ufeff${XML.replaceAll('\n', '\r\n')}`],
  ['UTF-16', Buffer.from(`\ufeff${XML}`, 'utf16le')],
  ['Latin-1', Buffer.from(XML, 'latin1')],
])('reads a report with %s', async (_what, source) => {
  expect((await project({ source }).run('cp source junit.xml')).statuses).toEqual(STATUSES);
});

test('a report from an earlier run, or other XML, is no report', async () => {
  const { run } = project({ 'junit.xml': XML });
  expect((await run('echo "<coverage/>" > report.xml', { junit: ['*.xml'] })).report).toBeUndefined();
});

test('a report that breaks off is incomplete', async () => {
  const { report } = await project({ source: XML.slice(0, 300) }).run('cp source junit.xml');
  expect(report).toMatchObject({ complete: false, tests: [{ status: 'failed', wholeFile: true }] });
});

test("a Maven module's test gets its source file and its command", async () => {
  const { test } = await project({
    source: XML,
    'pom.xml': '',
    'cart/src/test/java/shop/CartTest.java': '',
    mvnw: '#!/bin/sh\nsh check.sh',
    ...writing('cart/target/surefire-reports/TEST-shop.CartTest.xml'),
  }).run('./mvnw test');
  expect(test('totals')).toMatchObject({
    file: 'cart/src/test/java/shop/CartTest.java',
    command: expect.stringContaining("./mvnw test '-Dtest=shop.CartTest#totals'"),
  });
});

test('a report of other tests joins those of a runner that was read', async () => {
  const files = { source: XML, 'a.test.mjs': "import test from 'node:test'; test('one', () => {});" };
  const { statuses } = await project(files).run('node --test && cp source junit.xml');
  expect(statuses).toEqual({ 'a.test.mjs::one': 'passed', ...STATUSES });
});

test('a report with no tests is a report', async () => {
  const { report } = await project({ source: '<testsuites tests="0" />' }).run('cp source junit.xml');
  expect(report).toEqual({ runners: ['JUnit'], tests: [], complete: true });
});
