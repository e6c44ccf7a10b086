import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { makeRepo, PROJECT_ROOT } from '../support/repo.ts';

const FOLDER = join(PROJECT_ROOT, 'skills');
const SKILLS = readdirSync(FOLDER).sort();
const KEYS = ['name', 'description', 'license', 'compatibility', 'metadata', 'allowed-tools'];

function read(name: string) {
  const [, frontMatter, body] = readFileSync(join(FOLDER, name, 'SKILL.md'), 'utf8').match(/^---\n(.*?)\n---\n(.*)/s);
  return { fields: parse(frontMatter), body };
}

test('there are four skills, and they name no other', () => {
  expect(SKILLS).toEqual(['goal-flash', 'goal-init', 'goal-loop', 'goal-run']);
  const named = SKILLS.flatMap((name) => read(name).body.match(/(?<!-)\bgoal-[a-z]+/g));
  expect([...new Set(named)].sort()).toEqual(SKILLS);
});

test.each(SKILLS)('%s keeps to the Agent Skills format', (name) => {
  const { fields, body } = read(name);
  expect(KEYS).toEqual(expect.arrayContaining(Object.keys(fields)));
  expect(fields.name).toBe(name);
  expect(fields.description).toMatch(/^[^<>]{1,1024}$/);
  expect(fields.description).toContain('Use when');
  expect(fields.compatibility).toMatch(/^.{1,500}$/);
  expect(body.split('\n').length).toBeLessThan(500);
});

test('the skills use only commands and flags that exist', async () => {
  const repo = makeRepo({}, { git: false });
  const helps = new Map<string, string>();
  for (const name of SKILLS) {
    const { body } = read(name);
    const flagsOf = (text: string) => text.match(/--[a-z][a-z-]*/g) ?? [];
    const known = new Set<string>();
    for (const [, command, rest] of body.matchAll(/(?:`|^ *)goal-loop ([a-z]+)([^`\n]*)/gm)) {
      if (!helps.has(command)) helps.set(command, (await repo.cli(command, '--help')).stdout);
      expect(helps.get(command), name).toContain(`Usage: goal-loop ${command}`);
      const own = flagsOf(helps.get(command));
      expect(own, `${name}: ${command}`).toEqual(expect.arrayContaining(flagsOf(rest)));
      for (const flag of own) known.add(flag);
    }
    expect([...known], name).toEqual(expect.arrayContaining(flagsOf(body)));
  }
});
