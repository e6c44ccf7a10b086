import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { CATALOGUE } from '../../src/cli/catalogue.ts';
import { makeLoop } from '../support/loop.ts';
import { makeRepo, PROJECT_ROOT } from '../support/repo.ts';

const read = (file) => readFileSync(join(PROJECT_ROOT, file), 'utf8');
const pages = readdirSync(join(PROJECT_ROOT, 'docs'))
  .filter((name) => name.endsWith('.md'))
  .map((name) => `docs/${name}`);
const flagsIn = (text) => [...new Set(text.match(/--[a-z][a-z-]*/g))].sort();
const COMMON = ['--project', '--anchor-dir', '--json', '--help'];

test('the command reference has every command, with just the flags that it takes', async () => {
  const repo = makeRepo();
  const reference = read('docs/commands.md');
  const group = (name) => reference.match(new RegExp(`^The ${name} flags are [^.]*`, 'm'))?.[0];
  for (const name of Object.values(CATALOGUE).flatMap(Object.keys)) {
    const help = await repo.cli(name, '--help');
    const taken = flagsIn(help.stdout.match(/^ {2}(-\w, )?--[a-z-]+/gm)?.join(' ') ?? '').filter(
      (flag) => !COMMON.includes(flag),
    );
    const cell = reference.match(new RegExp(`^\\| \`${name}\` +\\|([^|]*)\\|`, 'm'))?.[1];
    const listed = cell?.replace(/The (goal|pace) flags/g, (_, which) => group(which) ?? '');
    expect({ name, code: help.code, flags: listed === undefined ? 'no row' : flagsIn(listed) }).toEqual({
      name,
      code: 0,
      flags: taken,
    });
  }
});

test('the command reference has every key of status and of an event', async () => {
  const loop = await makeLoop({}, ['--dod', 'test -f done']);
  await loop.run('touch done');
  const keys = [await loop.status(), ...(await loop.events())].flatMap(Object.keys);
  expect(keys.filter((key) => !read('docs/commands.md').includes(`\`${key}\``))).toEqual([]);
});

test('every link leads somewhere, and the README lists every page', () => {
  const slug = (heading) =>
    heading
      .replace(/^#+ /, '')
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-');
  const broken = ['README.md', ...pages].flatMap((page) =>
    [...read(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)/g)].flatMap(([link, path, section]) => {
      const file = path ? join(dirname(page), path) : page;
      const found =
        existsSync(join(PROJECT_ROOT, file)) &&
        (!section ||
          read(file)
            .match(/^#+ .*/gm)
            ?.map(slug)
            .includes(section));
      return found ? [] : `${page}: ${link}`;
    }),
  );
  expect(broken).toEqual([]);
  expect(pages.filter((page) => !read('README.md').includes(`(${page})`))).toEqual([]);
});
