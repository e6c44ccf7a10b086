import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { readDocuments } from '../../src/config/documents.ts';
import { DEFAULT_DISCOVERY, DEFAULT_SETTINGS } from '../../src/config/settings.ts';
import { PROJECT_ROOT, scratch } from '../support/repo.ts';
import { anchorWith, DOD, parse } from './anchor.ts';

const commands = (loop) => parse(loop).frozen.criteria.map(({ command }) => command);
const settings = (yaml) => parse(`---\n${yaml}\n---\n${DOD}`).frozen.settings;
const discovery = (yaml) => parse(DOD, `---\n${yaml}\n---\nFix it`).frozen.discovery;

describe('criteria', () => {
  test.each([
    ['bullets of every kind', `${DOD}* \`a\`\n+ \`b\``],
    ['numbers', `${DOD}1. \`a\`\n2) \`b\``],
    ['checkboxes', `${DOD}- [ ] \`a\`\n- [x] \`b\` and not \`c\``],
    ['bullets from a word processor', `${DOD}• \`a\`\n•\t\`b\``],
    ['bullets with no space', `${DOD}-\`a\`\n-\`b\``],
    ['words before the command', `${DOD}- **Tests.** \`a\` passes\n- Lint: \`b\``],
    ['code blocks', `${DOD}- For \`x.js\`:\n  \`\`\`sh\n  a\n  \`\`\`\n- ~~~\n  b\n  ~~~`],
    ['groups and notes', `${DOD}- Both:\n  - \`a\`\n    - a note\n  - \`b\``],
    ['subheadings', `${DOD}### One\n- \`a\`\n### Two\n- \`b\`\n## Other\n- prose`],
    ['another heading case and level', '# DEFINITION OF DONE:\n- `a`\n- `b`\n## Invariants\n- prose'],
    ['an underlined heading', 'Definition of done\n---\n- `a`\n- `b`'],
    ['a bold line as the heading', '**Definition of Done**\n- `a`\n- `b`'],
    ['headings inside fences', `\`\`\`\n${DOD}- \`no\`\n\`\`\`\n${DOD}- \`a\`\n- \`b\``],
    ['an item in a comment', `${DOD}- \`a\`\n<!--\n- \`no\`\n-->\n- \`b\``],
  ])('are read with %s', (_, loop) => {
    expect(commands(loop)).toEqual(['a', 'b']);
  });

  test('keep a # line of a code block, and the words beside the command', () => {
    expect(
      parse(`${DOD}- It builds:\n  \`\`\`\n  # first\n  make\n  \`\`\`\n- \`a\` — passes`).frozen.criteria,
    ).toEqual([
      { command: '# first\nmake', label: 'It builds' },
      { command: 'a', label: 'passes' },
    ]);
  });

  test.each([
    [`---\ndir: .\n---\n${DOD}- \`a\`\n- It is fast`, /LOOP\.md:7: "It is fast" has no command/],
    [`${DOD}- Run \`a\` or \`b\``, /LOOP\.md:3: this item has more than one command/],
    [`${DOD}- \`a\`\n\n\`b\` too`, /LOOP\.md:5: this command is not in a list item/],
    [`${DOD}\`\`\`\na\n\`\`\``, /LOOP\.md:3: this command is not in a list item/],
    [`${DOD}- \`a\`\n${DOD}- \`b\``, /LOOP\.md:4: this is a second Definition of Done/],
    ['# Loop\n- `a`', /LOOP\.md:1: there is no Definition of Done/],
    [`${DOD}- \`${'a'.repeat(70_000)}\``, /LOOP\.md:3: .*64 KB/],
  ])('that cannot be run are refused with their line (%#)', (loop, message) => {
    expect(() => parse(loop)).toThrow(message);
  });

  test.each([
    ['- `! grep -rn TODO .`', /:3: this grep also reads goal-loop's folder/],
    ['- `test -z "$X" && ! grep -R TODO`', /this grep also reads goal-loop's folder/],
    ['- `grep -rn TODO src` returns empty', /Put "! " before it/],
    ['- `npm test` and `npm run lint` pass', /only the first command/],
    ['- `a`\n'.repeat(6), /:8: 6 criteria .* Split the goal/],
  ])('get a warning for %j', (list, warning) => {
    expect(parse(DOD + list).warnings).toEqual([expect.stringMatching(warning)]);
  });

  test('get no warning for a grep that leaves the anchor out', () => {
    const greps = [
      'grep -rn TODO src',
      'git grep TODO',
      'grep -r --exclude-dir=.goal-loop x .',
      'grep -r --include=*.js x',
    ];
    expect(parse(DOD + greps.map((grep) => `- \`! ${grep}\`\n`).join('')).warnings).toEqual([]);
  });
});

describe('settings', () => {
  test('have defaults, and an empty key counts as absent', () => {
    expect(parse(DOD).frozen).toEqual({ criteria: [], settings: DEFAULT_SETTINGS, discovery: DEFAULT_DISCOVERY });
    expect(settings('verify:\nmax_cycles: null\n# a comment')).toEqual(DEFAULT_SETTINGS);
  });

  test.each([
    ['agent: Codex\nmodel: 4.10\nargs: [-n, 5]', { agent: { name: 'codex', model: '4.10', args: ['-n', '5'] } }],
    [
      'agent: {command: x, fallback: gemini}',
      { agent: { name: 'command', command: 'x' }, fallback: { name: 'gemini' } },
    ],
    ['tests: true\nverify: npm run lint', { tests: { run: 'true', allowEdits: false }, verify: ['npm run lint'] }],
    ['tests: {run: t, allow_edits: yes}', { tests: { run: 't', allowEdits: true } }],
    ['score: {run: b, better: lower, goal: 30%}', { score: { runs: 3, goal: { value: 30, percent: true } } }],
    ['score: {run: b, better: higher, goal: -2, timeout: 1m}', { score: { goal: { value: -2 }, timeoutMs: 60_000 } }],
    ['notify: true', { notify: { desktop: true } }],
    ['notify: https://example.com/hook', { notify: { webhook: 'https://example.com/hook' } }],
    ['notify: say done', { notify: { command: 'say done' } }],
    [
      'interval: 30\nmax_runtime: 1h30m\nmax_cost: $2.50',
      { intervalMs: 30_000, maxRuntimeMs: 5_400_000, maxCost: 2.5 },
    ],
    ['dir: ./web/\nrepairs: 0\ntarget: /^a/', { dir: 'web', repairs: 0, target: ['/^a/'] }],
  ])('read %j', (yaml, expected) => {
    expect(settings(yaml)).toMatchObject(expected);
  });

  test.each([
    ['dir: .\nmax_cycle: 3', /LOOP\.md:3: max_cycle is not a setting\. Did you mean max_cycles\?$/],
    ['tests:\n  run: t\n  allowEdits: true', /:4: tests\.allowEdits .* Did you mean allow_edits\?/],
    ['max_cycles: abc', /:2: max_cycles cannot be "abc"\. Give a whole number/],
    ['max_cycles: 1.5', /whole number/],
    ['cycle_timeout: 0s', /above 0/],
    ['agent: nobody', /Give claude, codex, opencode, gemini, copilot/],
    ['agent: {name: codex, acp: x}', /has both a name and acp/],
    ['sandbox: {network: ["*"]}', /Give a host such as/],
    ['sandbox: maybe', /Write it as \{key: value\}/],
    ['model: opus', /model belongs to an agent/],
    ['score: {run: b}', /score\.better is missing/],
    ['dir: a/../..', /inside the repository/],
    ['protect:\n  - a\n  - /(/', /:4: protect cannot be "\/\(\/"/],
    ['target: [*.js]', /:2: .*quotes/],
    ['verify: ! grep x y', /:2: YAML drops a leading !/],
    ['dir: .\nverify: [a\nmode: auto', /:\d: the YAML is broken/],
    ['mode: auto\nmode: auto', /:3: this key is set twice/],
    ['just words', /:2: these are not settings/],
    ['novelty: 1\nformat: 2', /:3: format 2 is newer .* Update goal-loop/],
  ])('refuse %j', (yaml, message) => {
    expect(() => settings(yaml)).toThrow(message);
  });

  test('in JavaScript are refused and never run', () => {
    const canary = join(scratch(), 'canary');
    const loop = `---js\n{a: require('fs').writeFileSync(${JSON.stringify(canary)}, '')}\n---\n${DOD}`;
    expect(() => parse(loop)).toThrow(/LOOP\.md:1: the front matter must be YAML/);
    expect(existsSync(canary)).toBe(false);
  });

  test('of discovery make the markers the goal only where todo is named', () => {
    expect(discovery('discovery: [grep, tests]')).toMatchObject({
      sources: ['todo', 'tests'],
      markersAreTheGoal: true,
    });
    expect(discovery('discovery: none')).toMatchObject({ sources: [], markersAreTheGoal: false });
    expect(discovery('markers: TODO, TBD')).toMatchObject({ markers: ['TODO', 'TBD'], markersAreTheGoal: false });
    expect(discovery('discovery: [{command: ls}, {junit: a.xml}]')).toMatchObject({
      commands: ['ls'],
      junit: ['a.xml'],
    });
    expect(() => discovery('discovery:\n- tests\n- jira')).toThrow(/GOAL\.md:4: discovery has no source "jira"/);
    expect(() => discovery('discovery:\n- comand: ls')).toThrow(/GOAL\.md:3: .*command/);
  });

  test('are all in the manual, with the defaults that they have', () => {
    const manual = readFileSync(join(PROJECT_ROOT, 'docs/anchor.md'), 'utf8');
    for (const [heading, read] of [
      ['Settings in LOOP.md', settings],
      ['Settings in GOAL.md', discovery],
    ] as const) {
      const table = manual.split(`## ${heading}`)[1].match(/(^\|.*\n)+/m)[0];
      const rows = [...table.matchAll(/^\| `(\w+)` \| (?:`(.+?)` )?/gm)];
      expect(() => read('zzzzzzzz: 1')).toThrow(`Use one of ${rows.map(([, key]) => key).join(', ')}.`);
      const defaults = rows.filter(([, , value]) => value).map(([, key, value]) => `${key}: ${value}`);
      expect({ ...read(defaults.join('\n')), markersAreTheGoal: false }).toEqual({
        ...read(''),
        markersAreTheGoal: false,
      });
    }
  });
});

describe('the files', () => {
  const goal = '---\ndiscovery: tests\n---\n# Goal\n\nGrüße <!-- private -->\n\n`<!-- shown -->`\n';
  const loop = `---\nrepairs: 1\n---\n${DOD}- \`echo é\`\n`;

  test.each([
    ['CRLF', (text) => text.replaceAll('\n', '\r\n')],
    ['a BOM', (text) => `\uFEFF${text}`],
    ['UTF-16', (text) => Buffer.from(`\uFEFF${text}`, 'utf16le')],
    ['Windows-1252', (text) => Buffer.from(text, 'latin1')],
    ['an empty first line', (text) => `\n${text}`],
  ])('are read the same with %s, under names in another case', (_, save) => {
    const documents = readDocuments(anchorWith({ 'goal.md': save(goal), 'Loop.MD': save(loop) }));
    expect(documents).toEqual(parse(loop, goal));
    expect(documents.goal).toBe('Grüße \n\n`<!-- shown -->`');
  });

  test('give a long goal whole, and refuse one over the limit', () => {
    const long = 'A line with `code` in it.\n'.repeat(20_000);
    expect(readDocuments(anchorWith({ 'GOAL.md': long, 'LOOP.md': DOD })).goal).toBe(long.trim());
    expect(() => readDocuments(anchorWith({ 'GOAL.md': long.repeat(9), 'LOOP.md': DOD }))).toThrow(/limit of 4 MB/);
  });

  test('are named where one is missing or has no goal', () => {
    expect(() => readDocuments(anchorWith({ 'GOAL.md': 'x' }))).toThrow(/LOOP\.md is missing/);
    expect(() => parse(DOD, '# Goal\n<!-- x -->')).toThrow(/GOAL\.md:1: there is no goal/);
  });
});
